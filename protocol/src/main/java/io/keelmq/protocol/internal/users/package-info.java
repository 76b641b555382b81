/** Users and their rules, and the file that holds them. */
@NullMarked
package io.keelmq.protocol.internal.users;

import org.jspecify.annotations.NullMarked;
