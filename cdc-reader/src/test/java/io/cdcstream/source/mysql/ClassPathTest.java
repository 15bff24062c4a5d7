package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassPathTest {
    /** Flink CDC's jar has old copies of binlog-client classes, and newer copies of Debezium's that it depends on. */
    @ParameterizedTest
    @CsvSource({
        "com.github.shyiko.mysql.binlog.io.BufferedSocketInputStream, mysql-binlog-connector-java-0.41",
        "com.github.shyiko.mysql.binlog.BinaryLogClient, mysql-binlog-connector-java-0.41",
        "io.debezium.connector.mysql.MySqlConnection, flink-connector-mysql-cdc"
    })
    void eachClassComesFromTheJarThatWorks(String name, String jar) throws ClassNotFoundException {
        assertThat(Class.forName(name)
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .getPath())
                .contains(jar);
    }
}
