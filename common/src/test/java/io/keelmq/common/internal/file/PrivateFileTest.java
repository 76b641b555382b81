package io.keelmq.common.internal.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(OS.WINDOWS)
class PrivateFileTest {
    @TempDir
    Path folder;

    /** As Kubernetes lays a Secret out. */
    private Path secret(String mode) throws IOException {
        Path version = Files.createDirectory(folder.resolve("..2026_12_25"));
        Files.setPosixFilePermissions(
                Files.writeString(version.resolve("users.conf"), "secret"), PosixFilePermissions.fromString(mode));
        Files.createSymbolicLink(folder.resolve("..data"), version.getFileName());
        return Files.createSymbolicLink(folder.resolve("users.conf"), Path.of("..data/users.conf"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"r--r-----", "rw-rw----", "rw-------"})
    void theGroupMayUseItAndKeepsThatThroughAnEdit(String mode) throws IOException {
        Path file = secret(mode);
        assertThat(PrivateFile.read(file)).asString().isEqualTo("secret");

        PrivateFile.replace(file, new byte[] {1});

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo(mode);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rw-r--r--", "rw-----w-"})
    void othersMayNot(String mode) throws IOException {
        Path file = secret(mode);
        assertThatThrownBy(() -> PrivateFile.read(file)).hasMessageContaining("others than its owner and its group");
    }
}
