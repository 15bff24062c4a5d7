package io.cdcstream.flink;

import static java.util.Objects.requireNonNull;

import io.cdcstream.peer.Envelopes;
import io.cdcstream.peer.Task;
import io.cdcstream.peer.Trial;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.table.StartupOptions;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder;
import org.apache.flink.cdc.debezium.DebeziumDeserializationSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.Collector;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Flink CDC in a mini-cluster. It skips its backfill and sends nothing downstream, both of which only help it. */
public final class FlinkTrial {
    private static final int SPLIT_ROWS = Integer.getInteger("flink.split", 65_536);
    private static final int FETCH_ROWS = 8192;
    private static final String LOOPBACK = "127.0.0.1";

    /** Static, since Flink gives each task a deserialised copy of its functions. */
    private static volatile @Nullable Trial running;

    private FlinkTrial() {}

    public static void main(String[] arguments) throws IOException {
        Trial.run((task, trial) -> {
            running = trial;
            StreamExecutionEnvironment flink = StreamExecutionEnvironment.createLocalEnvironment(
                    task.log() ? 1 : Task.PARALLELISM,
                    Configuration.fromMap(Map.of(
                            "rest.bind-address", LOOPBACK,
                            "jobmanager.bind-host", LOOPBACK,
                            "taskmanager.bind-host", LOOPBACK,
                            "restart-strategy.type", "none")));
            flink.fromSource(task.mysql() ? mysql(task) : postgres(task), WatermarkStrategy.noWatermarks(), "source")
                    .sinkTo(new DiscardingSink<>());
            flink.execute();
        });
    }

    private static Source<Long, ?, ?> mysql(Task task) {
        Properties jdbc = new Properties();
        jdbc.putAll(Map.of("useSSL", "false", "allowPublicKeyRetrieval", "true"));
        return MySqlSource.<Long>builder()
                .hostname(task.host())
                .port(task.port())
                .username(task.user())
                .password(task.password())
                .databaseList(task.database())
                .tableList(task.qualifiedTable())
                .serverId(Task.SERVER_ID + "-" + (Task.SERVER_ID + Task.PARALLELISM))
                .serverTimeZone("Asia/Shanghai")
                .startupOptions(task.log() ? StartupOptions.earliest() : StartupOptions.snapshot())
                .skipSnapshotBackfill(true)
                .splitSize(SPLIT_ROWS)
                .fetchSize(FETCH_ROWS)
                .jdbcProperties(jdbc)
                .debeziumProperties(Envelopes.tuning())
                .deserializer(new Counter())
                .build();
    }

    private static Source<Long, ?, ?> postgres(Task task) {
        Properties settings = Envelopes.tuning();
        settings.putAll(Map.of("publication.name", Task.PUBLICATION, "database.sslmode", "disable"));
        return PostgresSourceBuilder.PostgresIncrementalSource.<Long>builder()
                .hostname(task.host())
                .port(task.port())
                .username(task.user())
                .password(task.password())
                .database(task.database())
                .schemaList(task.namespace())
                .tableList(task.qualifiedTable())
                .slotName(Task.SLOT)
                .decodingPluginName("pgoutput")
                .startupOptions(
                        task.log()
                                ? org.apache.flink.cdc.connectors.base.options.StartupOptions.committed()
                                : org.apache.flink.cdc.connectors.base.options.StartupOptions.snapshot())
                .skipSnapshotBackfill(true)
                .splitSize(SPLIT_ROWS)
                .fetchSize(FETCH_ROWS)
                .debeziumProperties(settings)
                .deserializer(new Counter())
                .build();
    }

    private static final class Counter implements DebeziumDeserializationSchema<Long> {
        private static final long serialVersionUID = 1L;

        @Override
        public void deserialize(SourceRecord record, Collector<Long> downstream) {
            Envelopes.count(record, requireNonNull(running));
        }

        @Override
        public TypeInformation<Long> getProducedType() {
            return Types.LONG;
        }
    }
}
