package io.keelmq.commitlog.internal.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadHandlesTest {
    private final ReadHandles files = new ReadHandles(SystemDisk.INSTANCE);

    @TempDir
    Path directory;

    @Test
    void aFileStaysOpenUntilItIsReleased() throws IOException {
        Path file = Files.write(directory.resolve("file"), new byte[] {1, 2, 3});
        assertThat(files.read(file, 1, 4)).containsExactly(2, 3, 0, 0);

        Files.delete(file);

        assertThat(files.read(file, 0, 1)).containsExactly(1);
        files.release();
        assertThatThrownBy(() -> files.read(file, 0, 1)).isInstanceOf(NoSuchFileException.class);
    }

    @Test
    void aLateReadDoesNotOpenAFileThatIsAboutToBeDeleted() throws IOException {
        Path file = Files.write(directory.resolve("file"), new byte[] {1});

        files.close();

        assertThatThrownBy(() -> files.read(file, 0, 1)).isInstanceOf(NoSuchFileException.class);
    }
}
