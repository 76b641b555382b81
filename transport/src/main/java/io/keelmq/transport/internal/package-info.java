/** Runs the event loops, and gives every protocol its connections, TLS, back-pressure and memory limits. */
@NullMarked
package io.keelmq.transport.internal;

import org.jspecify.annotations.NullMarked;
