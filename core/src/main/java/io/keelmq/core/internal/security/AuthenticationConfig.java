package io.keelmq.core.internal.security;

import java.nio.file.Path;

/**
 * Holds the settings of a broker with users.
 *
 * @param sendRate messages a second for users without a rate of their own, or 0 for no limit
 */
public record AuthenticationConfig(Path file, Path auditLog, int sendRate) {}
