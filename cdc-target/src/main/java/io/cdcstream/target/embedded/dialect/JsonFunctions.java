package io.cdcstream.target.embedded.dialect;

import static io.cdcstream.data.DataType.BOOLEAN;
import static io.cdcstream.data.DataType.INT;
import static io.cdcstream.data.DataType.JSON;
import static io.cdcstream.data.DataType.STRING;

import io.cdcstream.data.DataType;
import java.util.ArrayList;
import java.util.List;

/** Functions on JSON. */
final class JsonFunctions {
    private JsonFunctions() {}

    static void declare(Builtins all) {
        extraction(all, "json_extract jsonb_extract", JSON);
        extraction(all, "json_extract_string jsonb_extract_string get_json_string", STRING);
        extraction(all, "json_extract_int get_json_int", INT);
        extraction(all, "json_extract_bigint get_json_bigint", DataType.BIGINT);
        extraction(all, "json_extract_largeint", DataType.LARGEINT);
        extraction(all, "json_extract_double get_json_double", DataType.DOUBLE);
        extraction(all, "json_extract_bool", BOOLEAN);
        all.add("json_extract_isnull", 2, 2, call -> Typed.condition(part(call) + " = 'null'"));
        all.add("json_exists_path", 2, 2, JsonFunctions::exists);
        all.add("json_type", 2, 2, call -> Typed.of(Routine.JSON_TYPE.call(part(call)), STRING));
        all.add("json_length", 1, 2, call -> Typed.cast(Routine.JSON_LENGTH.call(part(call)), INT));

        all.add("json_parse", JSON, Routine.JSON_PARSE.call("$1"), STRING);
        all.add("json_parse_error_to_null", JSON, Routine.JSON_OR_NULL.call("$1"), STRING);
        all.add("json_valid", 1, 1, JsonFunctions::valid);
        all.add("json_quote", Types.VARCHAR, Routine.JSON_QUOTE.call("$1"), STRING);
        all.add("json_unquote", 1, 1, JsonFunctions::unquote);
        all.add("to_json", 1, 1, call -> Typed.of(Printing.json(call.get(0)), JSON));
        all.add("json_array", 0, Builtin.MANY, JsonFunctions::array);
        all.add("json_object", 0, Builtin.MANY, JsonFunctions::object);
    }

    private static void extraction(Builtins all, String names, DataType type) {
        all.add(names, 2, 2, call -> call.casts().convert(Typed.of(part(call), JSON), type));
    }

    /** The first argument, or what the path in the second finds in it. */
    private static String part(Call call) {
        String json = call.as(0, JSON).sql();
        if (call.count() == 1) {
            return json;
        }
        String path = call.get(1).textLiteral();
        if (path != null && !JsonPaths.isValid(path)) {
            throw Refusals.invalid(JsonPaths.problem(path), "");
        }
        return Routine.JSON_EXTRACT.call(json, call.text(1));
    }

    private static Typed exists(Call call) {
        String template = "(CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN %s IS NOT NULL END)"
                .formatted(Routine.JSON_EXTRACT.call("$1", "$2"));
        return Typed.of(Template.fill(template, call.as(0, JSON), call.as(1, STRING)), BOOLEAN);
    }

    private static Typed valid(Call call) {
        Typed text = Types.isJson(call.get(0).type()) ? call.get(0) : call.as(0, STRING);
        String template = "CASE WHEN $1 IS NOT NULL THEN " + Routine.JSON_OR_NULL.call("$1") + " IS NOT NULL END";
        return Typed.cast(Template.fill(template, text), INT);
    }

    private static Typed unquote(Call call) {
        return Typed.of(Routine.JSON_UNQUOTE.call(call.text(0)), call.textType());
    }

    private static Typed array(Call call) {
        return enclosed(
                "[", call.arguments().stream().map(JsonFunctions::valueOrNull).toList(), "]");
    }

    private static Typed object(Call call) {
        if (call.count() % 2 != 0) {
            throw Refusals.invalid("json_object() takes keys and values in pairs.", "Add the missing value.");
        }
        List<String> members = new ArrayList<>();
        for (int i = 0; i < call.count(); i += 2) {
            String key = Routine.JSON_QUOTE.call(call.text(i));
            if (call.get(i).nullable()) {
                key = "coalesce(" + key + ", " + Refusals.raise("A key of json_object() cannot be NULL.") + ")";
            }
            members.add("(" + key + " || ':' || " + valueOrNull(call.get(i + 1)) + ")");
        }
        return enclosed("{", members, "}");
    }

    private static String valueOrNull(Typed value) {
        return "coalesce(" + Printing.json(value) + ", 'null')";
    }

    private static Typed enclosed(String open, List<String> parts, String close) {
        String content = parts.isEmpty() ? "''" : "concat_ws(',', " + String.join(", ", parts) + ")";
        return Typed.of("('" + open + "' || " + content + " || '" + close + "')", JSON)
                .notNull();
    }
}
