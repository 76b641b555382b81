/** Serves producers' requests: sends, replies, recalls and transactions. */
@NullMarked
package io.keelmq.remoting.internal.send;

import org.jspecify.annotations.NullMarked;
