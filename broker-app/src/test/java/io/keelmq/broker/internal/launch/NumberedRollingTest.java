package io.keelmq.broker.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NumberedRollingTest {
    @Test
    void keepsTheNewestFilesWhateverThePath(@TempDir Path folder) throws IOException {
        Path log = folder.resolve("%i (a).log");
        NumberedRolling rolling = new NumberedRolling(log.toString(), 2);

        for (String text : List.of("first", "second", "third")) {
            Files.writeString(log, text);
            rolling.rollover();
        }

        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("%i (a).log.1", "%i (a).log.2");
        assertThat(Path.of(log + ".1")).hasContent("third");
        assertThat(Path.of(log + ".2")).hasContent("second");
    }
}
