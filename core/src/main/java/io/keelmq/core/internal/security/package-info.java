/** Authenticates users, checks their permissions, and writes the audit log. */
@NullMarked
package io.keelmq.core.internal.security;

import org.jspecify.annotations.NullMarked;
