/** TLS from PEM files, for both ends. */
@NullMarked
package io.keelmq.common.internal.tls;

import org.jspecify.annotations.NullMarked;
