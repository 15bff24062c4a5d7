package io.cdcstream.regression;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of docs/architecture.md that Maven's order of modules does not hold by itself. */
class ModuleRulesTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.cdcstream");

    @Test
    void eachModuleUsesOnlyThoseBeforeIt() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("support")
                .definedBy(packages("testing"))
                .layer("peer")
                .definedBy(packages("peer"))
                .layer("reader")
                .definedBy(packages("error data change source reader"))
                .layer("function")
                .definedBy(packages("sql tvf statement database udtf"))
                .layer("jobs")
                .definedBy(packages("job"))
                .layer("targets")
                .definedBy(packages("target"))
                .layer("server")
                .definedBy(packages("server"))
                .layer("regression")
                .definedBy(packages("regression"))
                .whereLayer("support")
                .mayNotAccessAnyLayer()
                .whereLayer("peer")
                .mayOnlyAccessLayers("support")
                .whereLayer("reader")
                .mayNotAccessAnyLayer()
                .whereLayer("function")
                .mayOnlyAccessLayers("reader")
                .whereLayer("jobs")
                .mayOnlyAccessLayers("reader", "function")
                .whereLayer("targets")
                .mayOnlyAccessLayers("reader", "function", "jobs")
                .whereLayer("server")
                .mayOnlyAccessLayers("reader", "function", "jobs", "targets")
                .whereLayer("regression")
                .mayOnlyAccessLayers("support")
                .check(CLASSES);
    }

    @ParameterizedTest(name = "only {1} may use {0}")
    @CsvSource({
        "org.apache.flink, source",
        "io.debezium, source peer",
        "com.github.shyiko, source.mysql",
        "org.postgresql, source.postgres udtf.engine",
        "org.duckdb, target.embedded testing.doris",
        "org.apache.rocketmq, target.rocketmq testing.rocketmq",
        "picocli, server.cli",
        "org.testcontainers, testing"
    })
    void libraryStaysWhereItsJobIs(String library, String users) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(users))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library + "..")
                .check(CLASSES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"source.mysql", "source.postgres"})
    void sourceIsKnownOnlyToTheClassThatOpensIt(String source) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(source))
                .and()
                .doNotHaveSimpleName("Sources")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(source))
                .check(CLASSES);
    }

    private static String[] packages(String names) {
        return Arrays.stream(names.split(" "))
                .map(name -> "io.cdcstream." + name + "..")
                .toArray(String[]::new);
    }
}
