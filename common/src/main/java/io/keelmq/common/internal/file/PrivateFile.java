package io.keelmq.common.internal.file;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/**
 * Reads and writes files that hold secrets, which only their owner and group may access. The group is allowed because
 * Kubernetes gives a pod access to a Secret through it. File systems without POSIX permissions are not checked.
 */
public final class PrivateFile {
    private PrivateFile() {}

    private static boolean isPosix(Path file) {
        return file.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    public static boolean isPrivate(Path file) throws IOException {
        return !isPosix(file)
                || PosixFilePermissions.toString(Files.getPosixFilePermissions(file))
                        .matches(".{6}--.");
    }

    /** Rejects a file that other users can read or write. */
    public static byte[] read(Path file) throws IOException {
        byte[] bytes = SmallFile.read(file);
        if (!isPrivate(file)) {
            throw new IOException(
                    file
                            + " holds secrets, but others than its owner and its group can read or write it. Give it the mode 600 or 640 with chmod");
        }
        return bytes;
    }

    /** Creates the file, and its folder, if they are missing. */
    public static FileChannel openToAppend(Path file) throws IOException {
        Files.createDirectories(folderOf(file));
        Set<StandardOpenOption> options = Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        return isPosix(file)
                ? FileChannel.open(
                        file,
                        options,
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))
                : FileChannel.open(file, options);
    }

    /**
     * Replaces the file atomically and durably. It follows a symbolic link, and keeps the owner, group and mode, also
     * under {@code sudo}.
     */
    public static void replace(Path file, byte[] bytes) throws IOException {
        boolean exists = Files.exists(file);
        Path target = exists ? file.toRealPath() : file;
        Path fresh = Files.createTempFile(
                Files.createDirectories(folderOf(target)), ".new-", ""); // accessible only to its owner
        try {
            Files.write(fresh, bytes, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            if (exists) {
                copyAccess(target, fresh);
            }
            Files.move(fresh, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(fresh);
        }
        if (isPosix(target)) {
            try (FileChannel folder = FileChannel.open(folderOf(target))) {
                folder.force(true);
            }
        }
    }

    /** Copies the owner, group and mode of a file, except any permissions for other users. */
    public static void copyAccess(Path from, Path to) throws IOException {
        if (!isPosix(from)) {
            return;
        }
        PosixFileAttributes wanted = Files.readAttributes(from, PosixFileAttributes.class);
        PosixFileAttributeView view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
        Set<PosixFilePermission> mode = new HashSet<>(wanted.permissions());
        mode.retainAll(PosixFilePermissions.fromString("rw-rw----"));
        if (mode.contains(PosixFilePermission.GROUP_READ)
                && !wanted.group().equals(view.readAttributes().group())) {
            view.setGroup(wanted.group());
        }
        if (!mode.equals(view.readAttributes().permissions())) {
            view.setPermissions(mode);
        }
        try {
            if (!wanted.owner().equals(view.getOwner())) {
                view.setOwner(wanted.owner());
            }
        } catch (FileSystemException notRoot) {
            // Only root can change a file's owner. A group member with write permission may still edit the file.
            if (!mode.contains(PosixFilePermission.GROUP_WRITE)) {
                throw notRoot;
            }
        }
    }

    private static Path folderOf(Path file) {
        return Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
    }
}
