package io.keelmq.transport.internal;

import io.keelmq.message.internal.Host;
import java.io.IOException;
import java.net.InetSocketAddress;

/**
 * Describes a port to listen on, with the words that an error needs if it cannot be opened.
 *
 * @param address port 0 stands for any free port
 * @param purpose such as "the broker's port"
 * @param setting the key that sets the port
 */
public record ListenPort(InetSocketAddress address, String purpose, String setting) {
    IOException failure(Throwable error) {
        String cause = String.valueOf(error.getMessage()).replaceFirst("^bind\\(\\.\\.\\) failed.*?: ", "");
        String fix = cause.contains("in use")
                ? "Stop the program that has it, or set " + setting + " to another port."
                : "Check that bindAddress is an address of this machine, and that this user may open the port that "
                        + setting + " sets.";
        return new IOException(
                "Cannot listen on %s (%s): %s. %s".formatted(Host.of(address), purpose, cause, fix), error);
    }
}
