package io.keelmq.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests when the scripts rebuild a source checkout. A fake {@code mvn} counts its runs and copies the real jars. */
class CheckoutIT {
    @TempDir
    Path folder;

    private Installation checkout;
    private Path source;

    @BeforeEach
    void layOutACheckout() throws Exception {
        checkout = Installation.linked(folder);
        Path home = checkout.home();
        Files.move(home.resolve("lib"), home.resolve("jars"));
        Files.createDirectories(home.resolve("tools/src/main"));
        source = Files.createFile(home.resolve("tools/src/main/Source.java"));
        Files.createFile(home.resolve("pom.xml"));
        Files.createFile(home.resolve("tools/pom.xml"));
        Path maven = Files.writeString(folder.resolve("mvn"), """
                #!/bin/sh
                echo "$*" >>builds
                rm -rf tools/target/lib
                mkdir tools/target/lib
                ln -s "$PWD"/jars/* tools/target/lib
                if [ -e broken ]; then echo '[ERROR] it does not compile'; exit 1; fi
                """);
        Files.setPosixFilePermissions(maven, PosixFilePermissions.fromString("rwx------"));
    }

    @AfterEach
    void close() throws IOException {
        checkout.close();
    }

    private ChildProcess check() throws IOException {
        return checkout.run(
                Map.of("PATH", folder + File.pathSeparator + System.getenv("PATH")), "start-broker.sh", "--check");
    }

    private int builds() throws IOException {
        return Files.readAllLines(checkout.home().resolve("builds")).size();
    }

    @Test
    void startsThatRaceBuildOnceAndOnlyAChangeBuildsAgain() throws Exception {
        for (ChildProcess start : List.of(check(), check(), check())) {
            start.awaitExit(0);
        }
        check().awaitExit(0);
        assertThat(builds()).isEqualTo(1);

        Files.writeString(source, "changed");
        check().awaitExit(0);
        assertThat(builds()).isEqualTo(2);

        Files.delete(source);
        check().awaitExit(0);
        assertThat(builds()).isEqualTo(3);
    }

    @Test
    void aFailedBuildIsShownAndItsJarsAreNotUsed() throws Exception {
        Path broken = Files.createFile(checkout.home().resolve("broken"));
        ChildProcess failed = check().awaitExit(1);
        assertThat(failed.output()).contains("it does not compile");
        assertThat(failed.lastLine()).startsWith("The build failed");

        Files.delete(broken);
        check().awaitExit(0);
        assertThat(builds()).isEqualTo(2);
    }

    @Test
    void theRealCheckoutStartsABroker() throws Exception {
        try (Installation real = new Installation(Installation.CHECKOUT, folder)) {
            BrokerConfFile node = BrokerConfFile.in(folder);
            ChildProcess broker = real.start(node);

            real.run("stop-broker.sh", "-c", node.conf()).awaitExit(0);

            assertThat(broker.awaitExit(143).lastLine()).isEqualTo("KeelMQ has stopped");
        }
    }
}
