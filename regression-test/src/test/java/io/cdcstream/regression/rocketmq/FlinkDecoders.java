package io.cdcstream.regression.rocketmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.canal.CanalJsonDeserializationSchema;
import org.apache.flink.formats.json.debezium.DebeziumJsonDeserializationSchema;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;

/** Flink's {@code debezium-json} and {@code canal-json} with their default options. */
final class FlinkDecoders {
    private static final TypeInformation<RowData> ROWS = TypeInformation.of(RowData.class);

    private FlinkDecoders() {}

    /** Each row as Flink prints it, such as {@code -U[1, a]}. Dates and times are its numbers of days and milliseconds. */
    static List<String> decode(boolean canal, String columns, List<Inbox.Received> messages) throws Exception {
        DataType row = TypeConversions.fromLogicalToDataType(
                LogicalTypeParser.parse("ROW<" + columns + ">", FlinkDecoders.class.getClassLoader()));
        DeserializationSchema<RowData> decoder = canal
                ? CanalJsonDeserializationSchema.builder(row, List.of(), ROWS)
                        .setTimestampFormat(TimestampFormat.SQL)
                        .build()
                : new DebeziumJsonDeserializationSchema(row, List.of(), ROWS, false, false, TimestampFormat.SQL);
        decoder.open(null);
        List<RowData> rows = new ArrayList<>();
        for (Inbox.Received message : messages) {
            decoder.deserialize(message.body().getBytes(UTF_8), new ListCollector<>(rows));
        }
        return rows.stream()
                .map(data -> data.getRowKind().shortString()
                        + IntStream.range(0, data.getArity())
                                .mapToObj(i -> text(RowData.createFieldGetter(
                                                row.getChildren().get(i).getLogicalType(), i)
                                        .getFieldOrNull(data)))
                                .toList())
                .toList();
    }

    private static String text(Object value) {
        if (value instanceof ArrayData array) {
            return Arrays.toString(array.toIntArray());
        }
        return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
    }
}
