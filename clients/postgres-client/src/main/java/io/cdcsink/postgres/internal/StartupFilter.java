package io.cdcsink.postgres.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import reactor.netty.resources.LoopResources;
import reactor.netty.tcp.TcpResources;

/**
 * Takes {@code extra_float_digits} out of a connection's startup message, above TLS. The driver has
 * no option for that, and its loops are its only way to a new channel.
 */
final class StartupFilter extends ChannelOutboundHandlerAdapter {
  private static final int PROTOCOL_3 = 3 << 16;

  /** Reactor Netty's shared loops, whose sockets get this filter. */
  static final LoopResources LOOPS =
      new LoopResources() {
        @Override
        public EventLoopGroup onServer(boolean useNative) {
          return TcpResources.get().onClient(useNative);
        }

        @Override
        public <C extends Channel> C onChannel(Class<C> type, EventLoopGroup group) {
          C channel = TcpResources.get().onChannel(type, group);
          if (channel instanceof SocketChannel) {
            channel.pipeline().addLast(new StartupFilter());
          }
          return channel;
        }
      };

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // the future is the caller's promise
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (message instanceof ByteBuf bytes
        && bytes.readableBytes() > 8
        && bytes.getInt(bytes.readerIndex() + 4) == PROTOCOL_3) {
      // After its length, the message holds names and values that each end with a zero byte.
      byte[] kept =
          bytes
              .toString(ISO_8859_1)
              .substring(4)
              .replaceFirst("\0extra_float_digits\0\\d\0", "\0")
              .getBytes(ISO_8859_1);
      bytes.release();
      context.write(context.alloc().buffer().writeInt(kept.length + 4).writeBytes(kept), promise);
      context.pipeline().remove(this);
    } else {
      context.write(message, promise);
    }
  }
}
