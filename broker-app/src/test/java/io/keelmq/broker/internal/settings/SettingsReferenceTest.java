package io.keelmq.broker.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Checks that the tables in {@code docs/settings.md} match the declared settings. {@code -DupdateDocs} rewrites them.
 */
class SettingsReferenceTest {
    private static final Path PAGE = Path.of("../docs/settings.md");
    private static final String MARK = "<!-- The rest is generated: mvn -pl broker-app -am test -DupdateDocs -->\n";

    @Test
    void thePageListsWhatTheCodeDeclares() throws IOException {
        String page = Files.readString(PAGE);
        assertThat(page).contains(MARK);
        String expected = page.substring(0, page.indexOf(MARK)) + MARK + settings() + unsupported();
        if (System.getProperty("updateDocs") != null) {
            Files.writeString(PAGE, expected);
        }

        assertThat(Files.readString(PAGE)).isEqualTo(expected);
    }

    @Test
    void everyDefaultIsAnAllowedValue() {
        assertThat(SettingsTable.all())
                .filteredOn(setting -> setting.defaultValue() != null)
                .allMatch(setting ->
                        setting.type().parse(setting.showDefault()).equals(Optional.of(setting.defaultValue())));
    }

    private static String settings() {
        StringBuilder text = new StringBuilder();
        String section = "";
        for (Setting<?> setting : SettingsTable.all()) {
            if (!setting.section().equals(section)) {
                section = setting.section();
                text.append("\n## ")
                        .append(section)
                        .append("\n\n| Key | Default | Allowed | Meaning |\n|---|---|---|---|\n");
            }
            text.append(row(
                    "`" + setting.key() + "`" + (RocketMqKeys.isKnown(setting.key()) ? "" : " †"),
                    setting.defaultValue() == null ? "unset" : "`" + setting.showDefault() + "`",
                    setting.type().allowed(),
                    setting.doc()));
        }
        return text.toString();
    }

    private static String unsupported() {
        StringBuilder text = new StringBuilder("\n## RocketMQ keys that stop the start\n\n");
        text.append(
                "| Keys, each with the values that are allowed | Any other value is refused because |\n|---|---|\n");
        UnsupportedKey.ALL.stream()
                .collect(Collectors.groupingBy(
                        UnsupportedKey::reason,
                        LinkedHashMap::new,
                        Collectors.mapping(
                                key -> "`" + key.key() + "` (" + key.allowed() + ")", Collectors.joining(", "))))
                .forEach((reason, keys) -> text.append(row(keys, reason)));
        return text.toString();
    }

    private static String row(String... cells) {
        return Stream.of(cells).map(cell -> cell.replace("|", "\\|")).collect(Collectors.joining(" | ", "| ", " |\n"));
    }
}
