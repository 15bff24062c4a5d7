package io.cdcstream.job.form;

import io.cdcstream.change.TableId;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.DatabaseArguments;
import java.util.List;

/** {@code FROM ... TO}: any number of tables, which come and go while the job runs. */
abstract sealed class FromToForm implements JobForm permits DatabaseForm, FeedForm {
    final DatabaseArguments arguments;

    FromToForm(DatabaseArguments arguments) {
        this.arguments = arguments;
    }

    @Override
    public DatabaseArguments arguments() {
        return arguments;
    }

    @Override
    public String sourceName() {
        return arguments.tables().namespaces().toString();
    }

    @Override
    public boolean findsTables() {
        return true;
    }

    @Override
    public boolean selects(TableId table) {
        return arguments.tables().selects(table);
    }

    @Override
    public List<TableId> tables(Source source) {
        return source.tables(arguments.tables()::hasNamespace).stream()
                .filter(this::selects)
                .toList();
    }

    @Override
    public List<TableId> choose(Source source, Report report) {
        return arguments.tables().choose(source.tables(arguments.tables()::hasNamespace), report);
    }
}
