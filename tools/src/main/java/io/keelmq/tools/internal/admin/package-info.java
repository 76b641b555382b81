/** {@code bin/admin.sh}: commands for a running broker. */
@NullMarked
package io.keelmq.tools.internal.admin;

import org.jspecify.annotations.NullMarked;
