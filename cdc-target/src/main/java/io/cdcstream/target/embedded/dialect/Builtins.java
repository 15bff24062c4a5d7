package io.cdcstream.target.embedded.dialect;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Every function that can be translated, by name. */
final class Builtins {
    private static final Builtins ALL = declare();

    private final Map<String, List<Builtin>> byName = new TreeMap<>();

    private Builtins() {}

    private static Builtins declare() {
        Builtins all = new Builtins();
        StringFunctions.declare(all);
        NumberFunctions.declare(all);
        DateFunctions.declare(all);
        ConditionalFunctions.declare(all);
        JsonFunctions.declare(all);
        ArrayFunctions.declare(all);
        AggregateFunctions.declare(all);
        WindowFunctions.declare(all);
        SessionFunctions.declare(all);
        return all;
    }

    static Set<String> names() {
        return ALL.byName.keySet();
    }

    static Builtin find(String name, int arguments) {
        List<Builtin> forms = ALL.byName.get(name);
        if (forms == null) {
            throw Refusals.unsupported("The function " + name + "()");
        }
        return forms.stream()
                .filter(form -> arguments >= form.least() && arguments <= form.most())
                .findFirst()
                .orElseThrow(() -> wrongCount(name, arguments, forms));
    }

    /** {@code names} are a function's name and its aliases, with blanks between. */
    void add(Builtin.Role role, String names, int least, int most, Function<Call, Typed> body) {
        for (String name : names.split(" ")) {
            byName.computeIfAbsent(name, unused -> new ArrayList<>()).add(new Builtin(role, least, most, body));
        }
    }

    void add(String names, int least, int most, Function<Call, Typed> body) {
        add(Builtin.Role.PURE, names, least, most, body);
    }

    /** A function that is one {@link Template} over arguments of fixed types. */
    void add(String names, DataType result, String template, DataType... parameters) {
        add(names, parameters.length, parameters.length, call -> {
            List<Typed> arguments = IntStream.range(0, parameters.length)
                    .mapToObj(i -> call.as(i, parameters[i]))
                    .toList();
            return Typed.cast(
                    Template.fill(template, arguments), result.equals(Types.VARCHAR) ? call.textType() : result);
        });
    }

    private static CdcException wrongCount(String name, int arguments, List<Builtin> forms) {
        String counts = forms.stream()
                .map(form -> form.least() == form.most() ? "" + form.least() : form.least() + " to " + form.most())
                .collect(joining(" or "));
        return Refusals.unsupported(
                "%s() with %d argument%s".formatted(name, arguments, arguments == 1 ? "" : "s"),
                "It takes " + counts + ".");
    }
}
