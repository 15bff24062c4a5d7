package io.cdcstream.source.postgres;

import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * The ways in which values are read. Checkpoints store these names.
 *
 * <p>The log always carries text, which every type has. COPY uses the binary form where there is a decoder for it, and
 * else asks for the very text that the log would carry.
 */
enum ValueFormat {
    BOOLEAN,
    BIT,
    INTEGER,
    FLOAT4,
    FLOAT8,
    DECIMAL,
    WIDE_DECIMAL,
    DATE,
    TIMESTAMP,
    TIMESTAMPTZ,
    TIME,
    TIMETZ,
    INTERVAL,
    /** A type whose binary form is its text. */
    CHARACTERS,
    JSONB,
    /** A uuid, or a numeric that no DECIMAL holds, as PostgreSQL prints it. */
    PRINTED,
    BYTEA,
    BITS,
    HSTORE,
    POINT,
    /** Any other type, as PostgreSQL prints it. */
    OTHER;

    ValueDecoder textDecoder(ZoneId zone) {
        return switch (this) {
            case BOOLEAN, BIT -> Numbers::booleanText;
            case INTEGER -> (bytes, from, length, into) -> into.appendLong(Numbers.digits(bytes, from, length));
            case FLOAT4 -> Numbers.floatText(true);
            case FLOAT8 -> Numbers.floatText(false);
            case DECIMAL, WIDE_DECIMAL -> Numbers::decimalText;
            case DATE -> Timestamps::dateText;
            case TIMESTAMP -> new Timestamps(ZoneOffset.UTC)::text;
            case TIMESTAMPTZ -> new Timestamps(zone)::text;
            case TIME -> ValueDecoder.rewriting(Renderings::time);
            case TIMETZ -> ValueDecoder.rewriting(Renderings::timeWithZone);
            case INTERVAL -> ValueDecoder.rewriting(Renderings::interval);
            case BYTEA -> Renderings::byteaText;
            case BITS -> ValueDecoder.rewriting(Renderings::bits);
            case HSTORE -> ValueDecoder.rewriting(Renderings::hstore);
            case POINT -> ValueDecoder.rewriting(Renderings::point);
            case CHARACTERS, JSONB, PRINTED, OTHER -> ValueDecoder.VERBATIM;
        };
    }

    @Nullable
    ValueDecoder binaryDecoder(ZoneId zone) {
        return switch (this) {
            case BOOLEAN, INTEGER -> Numbers::integerBinary;
            case FLOAT4 ->
                (bytes, from, length, into) ->
                        into.appendDouble(Float.intBitsToFloat((int) Numbers.fixed(bytes, from, length, Float.BYTES)));
            case FLOAT8 ->
                (bytes, from, length, into) ->
                        into.appendDouble(Double.longBitsToDouble(Numbers.fixed(bytes, from, length, Double.BYTES)));
            case DECIMAL -> Numbers::decimalBinary;
            case DATE -> Timestamps::dateBinary;
            case TIMESTAMP -> new Timestamps(ZoneOffset.UTC)::binary;
            case TIMESTAMPTZ -> new Timestamps(zone)::binary;
            case CHARACTERS -> ValueDecoder.VERBATIM;
            // The text follows a version byte.
            case JSONB ->
                (bytes, from, length, into) -> {
                    ValueDecoder.require(length > 1 && bytes[from] == 1);
                    into.appendText(bytes, from + 1, length - 1);
                };
            case BYTEA -> Renderings::byteaBinary;
            default -> null;
        };
    }

    /** Whether {@code ARRAY<T>} holds arrays of this. Others arrive as PostgreSQL prints them. */
    boolean fitsArrays() {
        return switch (this) {
            case TIME, TIMETZ, INTERVAL, BYTEA, BIT, BITS, HSTORE, POINT, OTHER -> false;
            default -> true;
        };
    }
}
