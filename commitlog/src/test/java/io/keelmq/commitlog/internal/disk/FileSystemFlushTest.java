package io.keelmq.commitlog.internal.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests that a flush of the file system replaces fsync only where it reports write errors. */
class FileSystemFlushTest {
    @Test
    void anOldKernelIsNotTrusted() {
        assertThat(List.of("3.10.0-1160.el7.x86_64", "4.19.0", "5.4.0-150-generic", "5.7.19", ""))
                .noneMatch(kernel -> FileSystemFlush.isReliable(kernel, "ext4"));
        assertThat(List.of("5.8.0", "5.15.0-91-generic", "6.1.0", "10.0.1"))
                .allMatch(kernel -> FileSystemFlush.isReliable(kernel, "ext4"));
    }

    @Test
    void anUnknownFileSystemIsNotTrusted() {
        assertThat(FileSystemFlush.isReliable("6.1.0", "fuse")).isFalse();
    }
}
