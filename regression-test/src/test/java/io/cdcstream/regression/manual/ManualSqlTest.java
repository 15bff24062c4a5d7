package io.cdcstream.regression.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.manual.Page.Block;
import io.cdcstream.sql.Script;
import io.cdcstream.statement.JobStatement;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.doris.DorisStandIn;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the SQL of each page from top to bottom, and compares the results that it shows. See docs/testing.md. */
class ManualSqlTest {
    private static final Page DORIS = Page.of("docs/doris.md");
    private static final Pattern ON_THE_COMMAND_LINE = Pattern.compile("cdc-stream sql -e '([^']*?)(?:\\\\G)?'");

    /** Pages whose examples use the job that another page begins with. */
    private static final Map<String, String> GOES_ON_FROM = Map.of("docs/verify.md", "docs/jobs.md");

    private static ServerProcess server;

    @BeforeAll
    static void startServer() throws IOException {
        List<String> launcher = new ArrayList<>(List.of("env", "CDC_SECRET_SHOP=secret"));
        launcher.addAll(Build.launcher());
        server = new ServerProcess(launcher).start();
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    static Stream<Page> pagesOnTheEmbeddedTarget() throws IOException {
        return Page.all().stream()
                .filter(page -> !page.equals(DORIS) && !page.equals(Shop.GETTING_STARTED))
                .filter(page ->
                        page.blocks().stream().anyMatch(block -> !sqlOf(block).isEmpty()));
    }

    @ParameterizedTest
    @MethodSource
    void pagesOnTheEmbeddedTarget(Page page) throws Exception {
        try (Shop shop = new Shop(server)) {
            if (GOES_ON_FROM.containsKey(page.name())) {
                run(Page.of(GOES_ON_FROM.get(page.name())).blocks("sql").subList(0, 1), shop);
            }
            run(page.blocks(), shop);
        }
    }

    @Test
    void inFrontOfDoris() throws Exception {
        try (DorisStandIn doris = DorisStandIn.start();
                ServerProcess inFront =
                        new ServerProcess(Build.launcher()).inFrontOf(doris).start();
                Shop shop = new Shop(inFront)) {
            doris.execute("CREATE DATABASE shop");
            run(DORIS.blocks(), shop);
            assertThat(doris.unknownCalls()).isEmpty();
        }
    }

    /** The page ends with PostgreSQL's account and job, which take the place of MySQL's. */
    @ParameterizedTest
    @EnumSource
    void gettingStarted(Engine engine) throws Exception {
        String text = Shop.GETTING_STARTED.text();
        String steps = text.substring(0, text.indexOf("## From PostgreSQL"));
        if (engine == Engine.POSTGRES) {
            steps = steps.replace(Shop.gettingStarted("CREATE USER"), Shop.gettingStarted("CREATE ROLE"))
                    .replace(Shop.gettingStarted("FROM MYSQL"), Shop.gettingStarted("FROM POSTGRES"))
                    .replace(Shop.LABELS.get(Engine.MYSQL), Shop.LABELS.get(Engine.POSTGRES));
        }
        assertThat(new Page("rest", text.substring(text.indexOf("## From PostgreSQL"))).blocks("sql"))
                .hasSize(2);
        List<Block> blocks = new Page(Shop.GETTING_STARTED.name(), steps).blocks();
        int whileStopped = blocks.stream()
                .map(block -> block.text().contains("UPDATE orders"))
                .toList()
                .indexOf(true);
        try (Shop shop = new Shop(server)) {
            run(blocks.subList(0, whileStopped), shop);
            shop.stopServer();
            shop.run(blocks.get(whileStopped).text());
            shop.startServer();
            run(blocks.subList(whileStopped + 1, blocks.size()), shop);
        }
    }

    @Test
    void blocksThatAreNotRunAreWellFormed() throws IOException {
        assertThat(Page.all().stream()
                        .flatMap(page -> page.blocks("sql").stream())
                        .filter(block -> block.whyNotRun() != null))
                .isNotEmpty()
                .allSatisfy(block -> assertThat(Script.split(block.text()))
                        .isNotEmpty()
                        .allSatisfy(statement -> JobStatement.parse(statement.sql())));
    }

    private static void run(List<Block> blocks, Shop shop) throws IOException {
        List<List<String>> result = List.of();
        for (Block block : blocks) {
            if (block.text().startsWith("+--")) {
                assertThat(result).as(block.place()).isEqualTo(cells(block.text()));
            }
            for (String sql : sqlOf(block)) {
                try {
                    result = shop.run(sql);
                } catch (SQLException e) {
                    throw new AssertionError(block.place() + ": " + e.getMessage(), e);
                }
            }
        }
        shop.awaitJobs();
    }

    private static List<String> sqlOf(Block block) {
        if (block.whyNotRun() != null) {
            return List.of();
        }
        return block.language().equals("sql")
                ? List.of(block.text())
                : ON_THE_COMMAND_LINE
                        .matcher(block.text())
                        .results()
                        .map(found -> found.group(1))
                        .toList();
    }

    private static List<List<String>> cells(String table) {
        return table.lines()
                .filter(line -> line.startsWith("|"))
                .map(line -> Stream.of(line.substring(1).split("\\|"))
                        .map(String::strip)
                        .toList())
                .toList();
    }
}
