/** Looks for the classic failures, and says how to mend each. */
@NullMarked
package io.keelmq.core.internal.doctor;

import org.jspecify.annotations.NullMarked;
