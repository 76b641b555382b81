package io.keelmq.broker.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.broker.internal.BrokerConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The outcome of reading one file, in an installation and a home folder of its own. */
record Reading(Path file, Optional<Settings> settings, ValidationReport findings) {

    static Reading of(Path folder, String text) throws IOException {
        return of(folder, text.getBytes(UTF_8), Map.of());
    }

    static Reading of(Path folder, byte[] bytes, Map<String, String> variables) throws IOException {
        Path file = Files.write(folder.resolve("broker.conf"), bytes);
        return of(file, new ProcessEnvironment(folder, folder.resolve("home"), variables, Map.of()));
    }

    static Reading of(Path file, ProcessEnvironment surroundings) {
        ValidationReport findings = new ValidationReport();
        return new Reading(file, Settings.read(file, surroundings, findings), findings);
    }

    BrokerConfig config() {
        assertThat(findings.errors()).isEmpty();
        return settings.orElseThrow().brokerConfig();
    }

    List<String> inForce() {
        assertThat(findings.errors()).isEmpty();
        return settings.orElseThrow().effectiveLines();
    }

    String onlyError() {
        assertThat(settings).isEmpty();
        assertThat(findings.errors()).hasSize(1);
        return findings.errors().get(0);
    }

    String onlyWarning() {
        assertThat(settings).isPresent();
        assertThat(findings.warnings()).hasSize(1);
        return findings.warnings().get(0);
    }
}
