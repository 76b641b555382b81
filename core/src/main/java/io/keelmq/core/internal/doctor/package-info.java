/** Looks for common problems in a running broker, and says how to fix each. */
@NullMarked
package io.keelmq.core.internal.doctor;

import org.jspecify.annotations.NullMarked;
