package io.keelmq.broker.internal.config;

import io.keelmq.core.internal.security.AuthenticationConfig;
import io.keelmq.transport.internal.CertificateConfig;
import org.jspecify.annotations.Nullable;

/** Holds the settings of authentication and TLS. {@code users} is null without the former, and {@code certificate} without the latter. */
public record SecurityConfig(
        @Nullable AuthenticationConfig users, @Nullable CertificateConfig certificate) {
    public static final SecurityConfig OFF = new SecurityConfig(null, null);
}
