package io.cdcstream.udtf.engine;

import com.mysql.cj.jdbc.NonRegisteringDriver;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.SourceType;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;

/** Runs the three table functions. */
public final class Calls {
    private final CallLimits limits;
    private final Function<SourceType, Driver> drivers;

    /** With the drivers as they come, for a process of our own. */
    public Calls() {
        this(CallLimits.ofSystem(), Calls::bundledDriver);
    }

    Calls(CallLimits limits, Function<SourceType, Driver> drivers) {
        this.limits = limits;
        this.drivers = drivers;
    }

    /** The function is {@code changes}, {@code splits} or {@code snapshot}. A NULL argument is an empty text. */
    public List<String> run(String function, String properties, String argument) {
        CallProperties given = CallProperties.parse(properties);
        return switch (function) {
            case "changes" -> {
                int maxRows = maxRows(argument);
                yield on(given.forChanges(), table -> new ChangeRead(table, maxRows).rows());
            }
            case "splits" -> on(given.forCopy(), TableCopy::splits);
            case "snapshot" -> {
                Split split = Split.parse(argument);
                yield on(given.forCopy(), table -> TableCopy.rows(table, split));
            }
            default -> throw new IllegalArgumentException(function);
        };
    }

    <T> T on(Arguments arguments, SourceTable.Work<T> work) {
        return SourceTable.use(arguments, drivers, limits, work);
    }

    static Driver bundledDriver(SourceType type) {
        try {
            return type == SourceType.MYSQL ? new NonRegisteringDriver() : new org.postgresql.Driver();
        } catch (SQLException e) {
            throw CdcException.from(e);
        }
    }

    private static int maxRows(String text) {
        if (text.isEmpty() || Integer.parseInt(text) < 1) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "max_rows is %s.".formatted(text.isEmpty() ? "NULL" : text),
                    "Give a number above 0.");
        }
        return Integer.parseInt(text);
    }
}
