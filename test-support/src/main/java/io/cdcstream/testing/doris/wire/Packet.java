package io.cdcstream.testing.doris.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** Builds the payload of a MySQL packet. */
final class Packet {
    private final ByteArrayOutputStream payload = new ByteArrayOutputStream();

    Packet number(long value, int width) {
        for (int i = 0; i < width; i++) {
            payload.write((int) (value >> (8 * i)));
        }
        return this;
    }

    Packet length(long value) {
        return value < 0xFB ? number(value, 1) : number(0xFE, 1).number(value, 8);
    }

    Packet bytes(byte[] bytes) {
        payload.writeBytes(bytes);
        return this;
    }

    Packet terminated(String text) {
        return bytes(text.getBytes(UTF_8)).number(0, 1);
    }

    Packet text(@Nullable String text) {
        return text == null
                ? number(0xFB, 1)
                : length(text.getBytes(UTF_8).length).bytes(text.getBytes(UTF_8));
    }

    byte[] toBytes() {
        return payload.toByteArray();
    }
}
