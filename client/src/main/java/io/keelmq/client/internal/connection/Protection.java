package io.keelmq.client.internal.connection;

import org.jspecify.annotations.Nullable;

/**
 * How a client proves who it is, and guards itself.
 *
 * @param user null for unsigned requests
 * @param tls null for plain connections
 */
public record Protection(
        @Nullable Credentials user, @Nullable TlsFiles tls, int maxInflatedBytes) {
    /** Four times the largest body that clients send by default. A few kilobytes of zlib can claim gigabytes. */
    public static final int DEFAULT_MAX_INFLATED_BYTES = 16 << 20;

    public static final Protection NONE = new Protection(null, null, DEFAULT_MAX_INFLATED_BYTES);

    public record Credentials(String name, String secret) {
        public Credentials {
            if (name.isEmpty() || secret.isEmpty()) {
                throw new IllegalArgumentException("the user's name and secret cannot be empty");
            }
        }

        /** Without the secret. */
        @Override
        public String toString() {
            return name;
        }
    }
}
