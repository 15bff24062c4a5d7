package io.cdcstream.source.mysql;

import java.util.HashSet;
import java.util.Set;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.Findings;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.FaultProxy;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GtidSetTest {
    private static final List<String> ORIGINS = List.of(
            "00000000-0000-0000-0000-000000000001",
            "00000000-0000-0000-0000-000000000001:tag",
            "00000000-0000-0000-0000-000000000002");

    @Test
    void randomSetsBehaveAsSetsOfTheirMembers() {
        Random random = new Random(3);
        for (int round = 0; round < 2000; round++) {
            Set<Gtid> left = members(random);
            Set<Gtid> right = members(random);
            Set<Gtid> union = new HashSet<>(left);
            union.addAll(right);
            Set<Gtid> difference = new HashSet<>(left);
            difference.removeAll(right);

            assertThat(of(left).plus(of(right))).isEqualTo(of(union));
            assertThat(of(left).minus(of(right))).isEqualTo(of(difference));
            assertThat(GtidSet.parse(of(left).toString())).isEqualTo(of(left));
            assertThat(union).allMatch(gtid -> of(left).contains(Gtid.parse(gtid.toString())) == left.contains(gtid));
        }
    }

    private static Set<Gtid> members(Random random) {
        Set<Gtid> members = new HashSet<>();
        for (int count = random.nextInt(30); count > 0; count--) {
            members.add(new Gtid(ORIGINS.get(random.nextInt(ORIGINS.size())), 1 + random.nextInt(12)));
        }
        return members;
    }

    private static GtidSet of(Set<Gtid> members) {
        GtidSet set = GtidSet.parse("");
        for (Gtid member : members) {
            set = set.plus(member);
        }
        return set;
    }
}
