/** Implements {@code bin/admin.sh}, which sends, reads and administers through the public SDK. */
@NullMarked
package io.keelmq.tools.internal.admin;

import org.jspecify.annotations.NullMarked;
