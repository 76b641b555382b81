package io.keelmq.tools.internal;

import io.keelmq.client.ClientBuilder;
import io.keelmq.client.Tls;
import org.jspecify.annotations.Nullable;

/** Holds the user and the TLS settings that a tool connects with, and applies them to any of the SDK's builders. */
public final class ClientSecurity {
    private final @Nullable String user;
    private final String secret;
    private final @Nullable Tls tls;

    ClientSecurity(@Nullable String user, String secret, @Nullable Tls tls) {
        this.user = user;
        this.secret = secret;
        this.tls = tls;
    }

    /** Returns whether there is a user or TLS. */
    public boolean isEnabled() {
        return user != null || tls != null;
    }

    public <B extends ClientBuilder<B>> B applyTo(B builder) {
        if (user != null) {
            builder.credentials(user, secret);
        }
        return tls == null ? builder : builder.tls(tls);
    }
}
