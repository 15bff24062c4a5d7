package io.cdcstream.server.cli;

import io.cdcstream.error.CdcException;
import io.cdcstream.server.session.Product;
import io.cdcstream.target.embedded.EmbeddedDatabase;
import java.util.Locale;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The entry point. The exit status is 0 for success, 1 for failure and 2 for wrong usage. */
@Command(
        name = "cdc-stream",
        description = "Keeps an analytical table equal to a MySQL or PostgreSQL table.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        subcommands = {ServeCommand.class, RunCommand.class, SqlCommand.class, CheckCommand.class, UdtfSqlCommand.class
        })
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        // Numbers go into statements and labels, and some locales print them with digits of their own.
        Locale.setDefault(Locale.ROOT);
        // The other commands report troubles themselves, and log lines would tear a progress bar.
        Logging.start(args.length > 0 && args[0].equals("serve") ? Logging.Detail.INFO : Logging.Detail.ERROR);
        Thread.setDefaultUncaughtExceptionHandler(Main::threadDied);
        if (args.length > 0 && (args[0].equals("serve") || args[0].equals("run"))) {
            EmbeddedDatabase.prepare();
        }
        System.exit(new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> report(failure))
                .execute(args));
    }

    /** A job that lost a thread to a full heap might look healthy and stand still. After a restart it resumes exactly. */
    private static void threadDied(Thread thread, Throwable failure) {
        try {
            LoggerFactory.getLogger(Main.class).error("The thread {} has died", thread.getName(), failure);
        } finally {
            if (failure instanceof OutOfMemoryError) {
                Runtime.getRuntime().halt(CommandLine.ExitCode.SOFTWARE);
            }
        }
    }

    private static int report(Exception failure) {
        Console console = Console.system();
        if (failure instanceof CommandFailure || failure instanceof CdcException) {
            console.note("cdc-stream: " + failure.getMessage());
        } else {
            console.note("cdc-stream: " + CdcException.from(failure).getMessage());
            LoggerFactory.getLogger(Main.class).error("The command failed", failure);
        }
        return CommandLine.ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"cdc-stream " + Product.VERSION};
        }
    }
}
