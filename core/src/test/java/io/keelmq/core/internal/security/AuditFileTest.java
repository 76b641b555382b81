package io.keelmq.core.internal.security;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditFileTest {
    @TempDir
    Path folder;

    @Test
    void itKeepsSevenOldFilesAndSurvivesBeingMovedAway() throws IOException {
        Path path = folder.resolve("audit.log");
        try (AuditFile file = new AuditFile(path, 1)) {
            for (int line = 0; line < 10; line++) {
                file.append("line " + line);
            }
            Files.move(path, folder.resolve("archived"));
            file.append("after");
        }
        assertThat(path).hasContent("after");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                .isEqualTo("rw-------");
        assertThat(folder.resolve("archived")).hasContent("line 9");
        assertThat(folder.resolve("audit.log.7")).hasContent("line 2");
        assertThat(folder.resolve("audit.log.8")).doesNotExist();
    }
}
