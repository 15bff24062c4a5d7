package io.cdcstream.server.session;

import java.math.BigInteger;
import java.util.Locale;
import java.util.function.UnaryOperator;

/**
 * A system variable.
 *
 * @param isFlag whether it holds 0 or 1, which SHOW VARIABLES prints as OFF and ON
 * @param check gives the value to keep for one that was typed, or throws {@link IllegalArgumentException} with the fix
 */
record Variable(String name, String initial, boolean isFlag, UnaryOperator<String> check) {
    /** Setting it to the value that it has is allowed, since drivers do. */
    static Variable fixed(String name, Object value) {
        return new Variable(name, value.toString(), false, typed -> {
            if (!typed.equalsIgnoreCase(value.toString())) {
                throw new SqlFailure(
                        SqlError.READ_ONLY_VARIABLE, "Variable '%s' is a read only variable.".formatted(name));
            }
            return value.toString();
        });
    }

    static Variable fixedFlag(String name, boolean value) {
        String initial = value ? "1" : "0";
        return new Variable(name, initial, true, typed -> {
            if (!parseFlag(typed).equals(initial)) {
                throw new IllegalArgumentException("This server supports only " + (value ? "ON." : "OFF."));
            }
            return initial;
        });
    }

    static Variable flag(String name, boolean initial) {
        return new Variable(name, initial ? "1" : "0", true, Variable::parseFlag);
    }

    static Variable number(String name, Object initial) {
        return text(name, initial.toString(), typed -> {
            if (!typed.matches("[0-9]{1,20}")) {
                throw new IllegalArgumentException("Give a whole number, 0 or more.");
            }
            return new BigInteger(typed).toString();
        });
    }

    static Variable text(String name, String initial, UnaryOperator<String> check) {
        return new Variable(name, initial, false, check);
    }

    String accept(String typed) {
        try {
            return check.apply(typed);
        } catch (IllegalArgumentException e) {
            throw new SqlFailure(
                    SqlError.WRONG_VARIABLE_VALUE,
                    "Variable '%s' can't be set to the value of '%s'. %s".formatted(name, typed, e.getMessage()));
        }
    }

    String display(String value) {
        if (!isFlag) {
            return value;
        }
        return value.equals("1") ? "ON" : "OFF";
    }

    private static String parseFlag(String typed) {
        return switch (typed.toUpperCase(Locale.ROOT)) {
            case "1", "ON", "TRUE" -> "1";
            case "0", "OFF", "FALSE" -> "0";
            default -> throw new IllegalArgumentException("Give ON or OFF.");
        };
    }
}
