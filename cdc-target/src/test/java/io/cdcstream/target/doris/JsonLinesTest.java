package io.cdcstream.target.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class JsonLinesTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final JsonLines json = new JsonLines(out);

    @Test
    void anyTextIsWrittenAsJacksonWritesIt() throws IOException {
        Random random = new Random(1);
        String name = "a \"name\"\\é";
        ColumnVector texts = new ColumnVector(DataType.STRING);
        List<String> expected = new ArrayList<>();
        ObjectMapper jackson = new ObjectMapper();
        for (int row = 0; row < 5000; row++) {
            String text = randomText(random, row % 500 == 1 ? 200_000 : 40);
            texts.appendText(text);
            expected.add(jackson.writeValueAsString(Map.of(name, text)));
            // Now the text ends near the end of its array, and later it has others behind it.
            json.name(new JsonLines.Name(name)).value(texts, row);
            json.endLine();
        }
        for (int row = 0; row < texts.size(); row++) {
            json.name(new JsonLines.Name(name)).string(texts.getText(row));
            json.endLine();
        }
        json.flush();

        assertThat(out.toString(UTF_8)).isEqualTo((String.join("\n", expected) + "\n").repeat(2));
    }

    @Test
    void onlyWholeNumbersGoWithoutQuotes() throws IOException {
        for (DataType type : List.of(DataType.INT, DataType.decimal(9, 2), DataType.DATE, DataType.datetime(6))) {
            ColumnVector vector = new ColumnVector(type);
            vector.appendLong(-1);
            json.name(new JsonLines.Name(type.kind().name())).value(vector, 0);
        }
        json.endLine();
        ColumnVector doubles = new ColumnVector(DataType.DOUBLE);
        doubles.appendDouble(1e20);
        doubles.appendUnrepresentable("too large");
        json.name(new JsonLines.Name("a")).value(doubles, 0);
        json.name(new JsonLines.Name("b")).value(doubles, 1);
        json.endLine();
        json.flush();

        assertThat(out.toString(UTF_8)).isEqualTo("""
                {"INT":-1,"DECIMAL":"-0.01","DATE":"1969-12-31","DATETIME":"1969-12-31 23:59:59.999999"}
                {"a":"1e+20","b":null}
                """);
    }

    @Test
    void aBlockMayEndAnywhereInALine() throws IOException {
        ColumnVector longest = new ColumnVector(DataType.datetime(6));
        longest.appendLong(Long.MIN_VALUE);
        for (int length = (128 << 10) - 80; length < (128 << 10) + 10; length++) {
            out.reset();
            String text = "x".repeat(length);
            json.name(new JsonLines.Name("a")).string(text);
            json.name(new JsonLines.Name("b")).value(longest, 0);
            json.endLine();
            json.name(new JsonLines.Name("c")).string("");
            json.endLine();
            json.flush();

            assertThat(out.toString(UTF_8))
                    .isEqualTo("{\"a\":\"%s\",\"b\":\"%s\"}\n{\"c\":\"\"}\n".formatted(text, longest.format(0)));
        }
    }

    @Test
    void aRowOfComputedValuesAloneHasNoField() throws IOException {
        for (int row = 0; row < 100_000; row++) {
            json.endLine();
        }
        json.flush();

        assertThat(out.toString(UTF_8)).isEqualTo("{}\n".repeat(100_000));
    }

    private static String randomText(Random random, int longest) {
        int oddity = 1 + random.nextInt(longest);
        StringBuilder text = new StringBuilder();
        for (int left = random.nextInt(longest); left > 0; left--) {
            text.appendCodePoint(
                    random.nextInt(oddity) > 0
                            ? 'a'
                            : random.nextBoolean() ? random.nextInt(0x60) : random.nextInt(0x3000));
        }
        return text.toString();
    }
}
