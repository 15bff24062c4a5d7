package io.cdcstream.tvf;

import static io.cdcstream.tvf.Calls.forJob;
import static io.cdcstream.tvf.Calls.mysql;
import static io.cdcstream.tvf.Calls.postgres;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class SourceClaimsTest {
    private final SourceClaims claims = new SourceClaims();

    @Test
    void sharesOutARangeAmongJobsAndQueries() {
        Arguments range = forJob(mysql("server_id= 5400 - 5401 "));
        SourceClaims.Claim first = claims.forJob(range, "1", "job a");
        assertThat(first.serverId()).isEqualTo(5400);
        assertThat(claims.forQuery(range.source()).serverId()).isEqualTo(5401);
        Arguments sameServer = forJob(mysql("server_id=5400-5401", "jdbc_url=jdbc:mysql://localhost"));
        assertThatThrownBy(() -> claims.forJob(sameServer, "2", "job b")).hasMessageContainingAll("5400-5401", "job a");
        first.close();
        assertThat(claims.forJob(range, "2", "job b").serverId()).isEqualTo(5400);
    }

    @Test
    void anotherServerMayHaveTheSameId() {
        claims.restore(forJob(mysql()), "1", 7, "job a");
        assertThat(claims.forJob(forJob(mysql("server_id=7", "jdbc_url=jdbc:mysql://127.0.0.1:3307")), "2", "job b")
                        .serverId())
                .isEqualTo(7);
    }

    @Test
    void twoJobsCannotShareASlot() {
        claims.forJob(forJob(postgres()), "1", "job a");
        assertThatThrownBy(() -> claims.forJob(forJob(postgres("slot_name=doris_cdc_1")), "2", "job b"))
                .hasMessageContaining("already used by job a");
    }
}
