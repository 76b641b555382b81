package io.keelmq.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The rules of {@code docs/architecture.md}. They live here because this module has all the others on its class path. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/"))
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.keelmq");

    private static final String[] API = {"io.keelmq.client", "io.keelmq.broker"};

    /** Each module, with the modules and libraries that it may use besides the JDK. */
    private static final Map<String, String> MAY_USE = Map.ofEntries(
            Map.entry("message", ""),
            Map.entry("commitlog", "message org.slf4j sun.misc"),
            Map.entry("consumequeue", "message commitlog org.slf4j"),
            Map.entry("indexfile", "message commitlog org.slf4j"),
            Map.entry("store", "message commitlog consumequeue indexfile org.slf4j com.alibaba.fastjson2"),
            Map.entry(
                    "common",
                    "message net.jpountz.lz4 com.github.luben.zstd com.alibaba.fastjson2 io.netty javax.net.ssl javax.security.auth.x500"),
            Map.entry("protocol", "message common io.netty com.alibaba.fastjson2 javax.crypto"),
            Map.entry("client", "message common protocol io.netty org.slf4j com.alibaba.fastjson2 javax.net.ssl"),
            Map.entry("core", "message store common io.keelmq.commitlog.internal.disk org.slf4j com.alibaba.fastjson2"),
            Map.entry("transport", "message core common io.netty org.slf4j javax.net.ssl"),
            Map.entry(
                    "replication",
                    "store core common io.keelmq.commitlog.internal.disk io.netty.util org.slf4j javax.net.ssl org.apache.ratis"),
            Map.entry(
                    "remoting",
                    "message core transport common protocol io.netty.buffer io.netty.handler.ssl org.slf4j com.alibaba.fastjson2 javax.net.ssl"),
            Map.entry("http", "message core transport common io.netty com.alibaba.fastjson2 io.prometheus"),
            Map.entry(
                    "broker",
                    "message store core transport replication remoting http common io.keelmq.commitlog.internal.disk io.netty.util io.netty.handler.ssl org.slf4j ch.qos.logback com.alibaba.fastjson2 javax.net.ssl"),
            Map.entry(
                    "tools",
                    "message commitlog consumequeue indexfile store common protocol client io.netty org.slf4j "
                            + "com.alibaba.fastjson2 picocli org.HdrHistogram org.snakeyaml.engine"));

    static Set<String> modules() {
        return MAY_USE.keySet();
    }

    @ParameterizedTest
    @MethodSource("modules")
    void aModuleUsesOnlyWhatItMay(String module) {
        String[] allowed = Stream.of(
                        (module + " " + MAY_USE.get(module)).strip().split(" "))
                .map(name -> (MAY_USE.containsKey(name) ? "io.keelmq." + name : name) + "..")
                .toArray(String[]::new);

        classes()
                .that()
                .resideInAPackage("io.keelmq." + module + "..")
                .should()
                .onlyDependOnClassesThat(JavaClass.Predicates.resideInAnyPackage(allowed)
                        .or(JavaClass.Predicates.resideInAnyPackage("java..", "org.jspecify..", "")))
                .check(PRODUCT);
    }

    @Test
    void everyClassButTheSdkAndTheEmbeddedBrokerIsInternal() {
        String[] internal = modules().stream()
                .map(module -> "io.keelmq." + module + ".internal..")
                .toArray(String[]::new);

        classes()
                .that()
                .resideOutsideOfPackages(API)
                .should()
                .resideInAnyPackage(internal)
                .check(PRODUCT);
    }

    @Test
    void theApiShowsNothingInternal() {
        assertThat(PRODUCT.that(JavaClass.Predicates.resideInAnyPackage(API)).stream()
                        .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(type -> type.getCodeUnits().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                        .map(JavaClass::getName))
                .isNotEmpty()
                .allMatch(name -> name.matches("java\\..*|[^.]*|io\\.keelmq\\.(client|broker)\\.[^.]*"));
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.keelmq.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void noTwoClassesOfTheSdkDependOnEachOther() {
        Set<List<String>> uses = PRODUCT.that(JavaClass.Predicates.resideInAPackage("io.keelmq.client..")).stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .map(use -> List.of(fileOf(use.getOriginClass()), fileOf(use.getTargetClass())))
                .filter(use -> !use.get(0).equals(use.get(1)))
                .collect(Collectors.toSet());

        assertThat(uses).isNotEmpty().noneMatch(use -> uses.contains(List.of(use.get(1), use.get(0))));
    }

    private static String fileOf(JavaClass type) {
        return type.getBaseComponentType().getName().replaceFirst("\\$.*", "");
    }

    @Test
    void theToolsUseOnlyThePublicSdk() {
        noClasses()
                .that()
                .resideInAPackage("io.keelmq.tools..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.keelmq.client.internal..")
                .check(PRODUCT);
        noClasses()
                .that()
                .resideInAPackage("io.keelmq.tools..")
                .and()
                .resideOutsideOfPackage("io.keelmq.tools.internal.benchmark..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.keelmq.protocol..")
                .check(PRODUCT);
    }

    @Test
    void theCoreDoesNotReachNettyThroughTheCommonModule() {
        noClasses()
                .that()
                .resideInAPackage("io.keelmq.core..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.keelmq.common.internal.tls")
                .check(PRODUCT);
    }

    @Test
    void frontEndsCannotBuildTheCoreOrMakeUpAUser() {
        noClasses()
                .that()
                .resideInAnyPackage("io.keelmq.remoting..", "io.keelmq.http..", "io.keelmq.transport..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("io.keelmq.core.*(BrokerCore|Registry|GroupMembers|MetadataWriter|ReplicaSet)")
                .check(PRODUCT);
        classes()
                .that()
                .implement("io.keelmq.core.internal.session.Principal")
                .should()
                .resideInAPackage("io.keelmq.core.internal.security")
                .andShould()
                .notBePublic()
                .check(PRODUCT);
    }

    @Test
    void onlyTheBrokersMainKnowsLogback() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.keelmq.broker.internal.launch")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("ch.qos.logback..")
                .check(PRODUCT);
    }

    @Test
    void onlyReplicationKnowsRatis() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.keelmq.replication..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.ratis..")
                .check(PRODUCT);
    }

    @Test
    void storageTakesTheTimeFromItsClock() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "io.keelmq.commitlog..",
                        "io.keelmq.consumequeue..",
                        "io.keelmq.indexfile..",
                        "io.keelmq.store..")
                .and()
                .resideOutsideOfPackage("io.keelmq.commitlog.internal.disk")
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .check(PRODUCT);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(PRODUCT.stream()
                        .map(JavaClass::getPackage)
                        .filter(each -> !each.isAnnotatedWith(NullMarked.class))
                        .map(each -> each.getName())
                        .distinct())
                .isEmpty();
    }
}
