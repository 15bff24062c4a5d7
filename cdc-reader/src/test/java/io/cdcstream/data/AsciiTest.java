package io.cdcstream.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class AsciiTest {
    private final Random random = new Random(1);

    @Test
    void numbersReadAsTheJdkPrintsThem() {
        values().forEach(value -> {
            assertThat(ValueText.ofLong(DataType.BIGINT, value)).isEqualTo(Long.toString(value));
            for (int scale = 0; scale <= 18; scale++) {
                assertThat(ValueText.ofLong(DataType.decimal(18, scale), value))
                        .isEqualTo(BigDecimal.valueOf(value, scale).toPlainString());
            }
        });
    }

    @Test
    void datesAndTimesReadAsTheJdkPrintsThem() {
        values().forEach(micros -> {
            LocalDateTime time = LocalDateTime.ofInstant(Instant.EPOCH.plus(micros, ChronoUnit.MICROS), ZoneOffset.UTC);
            LocalDate date = time.toLocalDate();
            int scale = random.nextInt(7);
            String clock = String.format(Locale.ROOT, "%tT.%<tN", time).substring(0, scale == 0 ? 8 : 9 + scale);

            assertThat(ValueText.ofLong(DataType.DATE, date.toEpochDay())).isEqualTo(date.toString());
            assertThat(ValueText.ofLong(DataType.datetime(scale), micros)).isEqualTo(date + " " + clock);
        });
    }

    /** Of every length, and around each power of ten. */
    private LongStream values() {
        return LongStream.concat(
                LongStream.iterate(1, power -> power * 10)
                        .limit(19)
                        .flatMap(power -> LongStream.of(power, power - 1, -power, 1 - power)),
                LongStream.concat(
                        LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE),
                        LongStream.generate(() -> random.nextLong() >> random.nextInt(64))
                                .limit(2000)));
    }
}
