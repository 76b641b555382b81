package io.keelmq.client.internal.connection;

import java.io.IOException;

/** Runs a blocking step that returns nothing and may fail with an {@link IOException}. */
@FunctionalInterface
public interface IoAction {
    void run() throws IOException;
}
