package io.keelmq.client.internal.connection;

import org.jspecify.annotations.Nullable;

/**
 * Holds the credentials and TLS files that a client connects with.
 *
 * @param user null for unsigned requests
 * @param tls null for plain TCP
 */
public record SecuritySettings(
        @Nullable Credentials user, @Nullable TlsFiles tls) {
    public static final SecuritySettings NONE = new SecuritySettings(null, null);

    public record Credentials(String name, String secret) {
        public Credentials {
            if (name.isEmpty() || secret.isEmpty()) {
                throw new IllegalArgumentException("the user's name and secret cannot be empty");
            }
        }

        /** Leaves out the secret. */
        @Override
        public String toString() {
            return name;
        }
    }
}
