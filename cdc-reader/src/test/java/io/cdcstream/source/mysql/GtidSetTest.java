package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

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
