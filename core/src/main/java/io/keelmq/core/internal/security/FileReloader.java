package io.keelmq.core.internal.security;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reloads files, such as the users file, when they change. It waits until they are the same in two polls, so that it
 * does not read them while they are being written. If they cannot be loaded, the last good state stays in force.
 */
public final class FileReloader {
    private static final Logger LOG = LoggerFactory.getLogger(FileReloader.class);

    public interface Source {
        List<ByteBuffer> read() throws IOException;
    }

    public interface Target {
        void load(List<ByteBuffer> contents) throws IOException;
    }

    /** The contents of the files, or why they cannot be read. */
    private record Snapshot(
            List<ByteBuffer> contents, @Nullable String failure) {}

    private final String what;
    private final Source source;
    private final Target target;
    private Snapshot last;
    private Snapshot applied;
    private volatile @Nullable String problem;

    /** Loads the files for the first time. */
    FileReloader(String what, Source source, Target target) throws IOException {
        this.what = what;
        this.source = source;
        this.target = target;
        last = new Snapshot(source.read(), null);
        applied = last;
        target.load(last.contents());
    }

    void poll() {
        Snapshot now = snapshot();
        if (now.equals(last) && !now.equals(applied)) {
            applied = now;
            String failure = now.failure() != null ? now.failure() : load(now.contents());
            problem = failure == null
                    ? null
                    : failure + ". The broker goes on with the " + what + " from before, but would not start again";
            if (failure == null) {
                LOG.info("Loaded the {} anew", what);
            } else {
                LOG.error("{}", problem);
            }
        }
        last = now;
    }

    private Snapshot snapshot() {
        try {
            return new Snapshot(source.read(), null);
        } catch (IOException e) {
            return new Snapshot(List.of(), String.valueOf(e.getMessage()));
        }
    }

    private @Nullable String load(List<ByteBuffer> contents) {
        try {
            target.load(contents);
            return null;
        } catch (IOException | RuntimeException e) { // an uncaught exception would end the polling
            return String.valueOf(e.getMessage());
        }
    }

    /** Callable from any thread. */
    @Nullable
    String problem() {
        return problem;
    }
}
