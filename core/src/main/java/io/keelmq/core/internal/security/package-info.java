/** Who may do what, the record of it, and the broker's certificate. */
@NullMarked
package io.keelmq.core.internal.security;

import org.jspecify.annotations.NullMarked;
