package io.keelmq.transport.internal;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.CoalescingBufferQueue;
import java.nio.channels.ClosedChannelException;

/**
 * Lets the TLS engine encrypt only as fast as the socket takes the result. Otherwise the engine would copy everything
 * that is written into its own buffers at once, including megabytes of the mapped log for a consumer that does not
 * read.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the promise that is passed in is watched
final class TlsPacer extends ChannelOutboundHandlerAdapter {
    private static final int STEP_BYTES = 64 << 10;
    private static final int CONGESTED_STEP_BYTES = 8 << 10;

    private final NetworkLoop loop;
    private final CoalescingBufferQueue waiting;
    private boolean stepInFlight;

    TlsPacer(Channel channel, NetworkLoop loop) {
        this.loop = loop;
        waiting = new CoalescingBufferQueue(channel, 4, true);
    }

    @Override
    public void write(ChannelHandlerContext context, Object bytes, ChannelPromise promise) {
        waiting.add((ByteBuf) bytes, promise);
    }

    /** Once the channel is closed each step fails at once, which releases the waiting buffers in order. */
    @Override
    public void flush(ChannelHandlerContext context) {
        while (!stepInFlight && !waiting.isEmpty()) {
            stepInFlight = true;
            ChannelPromise step = context.newPromise();
            context.writeAndFlush(waiting.remove(loop.isCongested() ? CONGESTED_STEP_BYTES : STEP_BYTES, step), step);
            if (step.isDone()) {
                finish(context, step);
            } else {
                step.addListener(done -> {
                    finish(context, step);
                    flush(context);
                });
            }
        }
    }

    private void finish(ChannelHandlerContext context, ChannelPromise step) {
        if (!step.isSuccess()) {
            context.close();
            waiting.releaseAndFailAll(step.cause());
        }
        stepInFlight = false;
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        waiting.releaseAndFailAll(new ClosedChannelException());
    }
}
