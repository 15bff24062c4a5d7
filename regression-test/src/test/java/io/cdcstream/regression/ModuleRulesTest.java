package io.cdcstream.regression;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.PATH;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of docs/architecture.md that Maven's order of modules does not hold by itself. */
class ModuleRulesTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.cdcstream");

    private static final String[] PRODUCT =
            packages("error data change source reader sql tvf statement database udtf job target server");

    /** What the JVM, Doris or a library loads by name, and Calls, through which the server's tests run printed SQL. */
    private static final Set<String> ENTRY_POINTS = Set.of(
            "server.cli.Main",
            "server.cli.Logging",
            "udtf.CdcChanges",
            "udtf.CdcSnapshot",
            "udtf.CdcSplits",
            "udtf.engine.Calls",
            "udtf.engine.IsolatedCalls");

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

    @ParameterizedTest
    @ValueSource(strings = {"job", "server"})
    void subPackagesUseEachOtherOneWay(String parent) {
        slices().matching("io.cdcstream." + parent + ".(*)..")
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    @Test
    void theSchedulerIsKnownToNoneOfItsParts() {
        noClasses()
                .that()
                .resideInAPackage("io.cdcstream.job.*..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.cdcstream.job")
                .check(CLASSES);
    }

    @Test
    void eachPackageSaysWhatItIsFor() throws IOException {
        List<Path> modules;
        try (Stream<Path> entries = Files.list(Path.of(".."))) {
            modules = entries.toList();
        }
        assertThat(product().map(JavaClass::getPackageName).distinct())
                .isNotEmpty()
                .allSatisfy(name -> assertThat(modules.stream()
                                .map(module -> module.resolve(
                                        "src/main/java/%s/package-info.java".formatted(name.replace('.', '/'))))
                                .filter(Files::exists))
                        .as("the package-info.java of " + name)
                        .singleElement(PATH)
                        .content(UTF_8)
                        .matches("(?s)/\\*\\*[\\s*]+\\S.*\\..*\\*/.*@NullMarked.*"));
    }

    @Test
    void aClassIsPublicOnlyForAnotherPackage() {
        assertThat(product()
                        .filter(type -> type.isTopLevelClass() && isPublic(type))
                        .filter(type ->
                                type.getDirectDependenciesToSelf().stream().noneMatch(ModuleRulesTest::crossesPackages)
                                        && !isInAPublicSignature(type))
                        .map(type -> type.getName().substring("io.cdcstream.".length()))
                        .sorted())
                .containsExactlyInAnyOrderElementsOf(ENTRY_POINTS);
    }

    private static boolean crossesPackages(Dependency use) {
        return !use.getOriginClass()
                .getPackageName()
                .equals(use.getTargetClass().getPackageName());
    }

    /** Another package may pass such a value on without ever naming its class. */
    private static boolean isInAPublicSignature(JavaClass type) {
        return type.getPackage().getClasses().stream()
                .filter(other -> isPublic(other) && !(other.getName() + "$").startsWith(type.getName() + "$"))
                .flatMap(other -> other.getMembers().stream())
                .filter(ModuleRulesTest::isPublic)
                .anyMatch(member -> member.getAllInvolvedRawTypes().contains(type));
    }

    private static boolean isPublic(HasModifiers element) {
        return element.getModifiers().contains(JavaModifier.PUBLIC);
    }

    private static Stream<JavaClass> product() {
        return CLASSES.stream().filter(JavaClass.Predicates.resideInAnyPackage(PRODUCT));
    }

    private static String[] packages(String names) {
        return Arrays.stream(names.split(" "))
                .map(name -> "io.cdcstream." + name + "..")
                .toArray(String[]::new);
    }
}
