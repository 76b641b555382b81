/** Holds network addresses, and reads the limit on open sockets. */
@NullMarked
package io.keelmq.common.internal.net;

import org.jspecify.annotations.NullMarked;
