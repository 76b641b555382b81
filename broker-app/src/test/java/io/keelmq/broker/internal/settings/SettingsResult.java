package io.keelmq.broker.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.broker.internal.config.BrokerConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads one settings file in a temporary installation, and holds the result for assertions. */
record SettingsResult(Path file, Optional<Settings> settings, ValidationReport report) {

    static SettingsResult of(Path folder, String text) throws IOException {
        return of(folder, text.getBytes(UTF_8), Map.of());
    }

    static SettingsResult of(Path folder, byte[] bytes, Map<String, String> variables) throws IOException {
        Path file = Files.write(folder.resolve("broker.conf"), bytes);
        return of(file, new ProcessEnvironment(folder, folder.resolve("home"), variables, Map.of()));
    }

    static SettingsResult of(Path file, ProcessEnvironment environment) {
        ValidationReport report = new ValidationReport();
        return new SettingsResult(file, Settings.read(file, environment, report), report);
    }

    BrokerConfig config() {
        assertThat(report.errors()).isEmpty();
        return settings.orElseThrow().brokerConfig();
    }

    List<String> effectiveLines() {
        assertThat(report.errors()).isEmpty();
        return settings.orElseThrow().effectiveLines();
    }

    String onlyError() {
        assertThat(settings).isEmpty();
        assertThat(report.errors()).hasSize(1);
        return report.errors().get(0);
    }

    String onlyWarning() {
        assertThat(settings).isPresent();
        assertThat(report.warnings()).hasSize(1);
        return report.warnings().get(0);
    }
}
