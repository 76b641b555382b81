/** The name service, which tells clients where topics are. */
@NullMarked
package io.keelmq.remoting.internal.nameservice;

import org.jspecify.annotations.NullMarked;
