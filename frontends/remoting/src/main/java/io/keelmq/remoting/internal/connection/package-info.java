/** Reads the requests of one connection, authenticates them, and writes the responses. */
@NullMarked
package io.keelmq.remoting.internal.connection;

import org.jspecify.annotations.NullMarked;
