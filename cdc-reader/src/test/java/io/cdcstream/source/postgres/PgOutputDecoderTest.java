package io.cdcstream.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.source.LogSink;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Without a server, since a real one writes to its log now and then. */
class PgOutputDecoderTest {
    private static final Lsn START = new Lsn(100);

    private final List<String> calls = new ArrayList<>();

    @Test
    void aLogThatNeverMovesStillReachesItsStart() throws InterruptedException {
        PgOutputDecoder decoder = decoderWithSlotAt(START);
        decoder.keepalive(START);
        decoder.keepalive(START);
        assertThat(calls).containsExactly("advance " + START);
    }

    @Test
    void theStartIsNotReachedWhileTheLogBeforeItIsReadAgain() throws InterruptedException {
        PgOutputDecoder decoder = decoderWithSlotAt(new Lsn(50));
        decoder.keepalive(new Lsn(99));
        assertThat(calls).isEmpty();
        decoder.keepalive(START);
        assertThat(calls).containsExactly("advance " + START);
    }

    private PgOutputDecoder decoderWithSlotAt(Lsn slot) {
        LogSink sink = (LogSink) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {LogSink.class},
                (proxy, method, arguments) -> calls.add(method.getName() + " " + arguments[0]));
        Rejoin rejoin = new Rejoin(START, new Rejoin.Landmark(slot, 0), slot);
        return new PgOutputDecoder(sink, START.toPosition(), rejoin, new CapturedTables(List.of()), null, null, false);
    }
}
