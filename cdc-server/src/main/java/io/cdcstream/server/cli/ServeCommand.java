package io.cdcstream.server.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(name = "serve", description = "Serves MySQL clients and runs the data folder's jobs, until stopped.")
final class ServeCommand implements Callable<Integer> {
    @Mixin
    ServerOptions options = new ServerOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        StopSignal stop = StopSignal.install();
        try (Server server = Server.start(options)) {
            Console.system().println(server.readyText());
            stop.await();
        }
        return ExitCode.OK;
    }
}
