package io.proverb.ibverbs;

import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;

/**
 * A member of a C struct on 64-bit Linux or, with no member, the whole struct. A test checks each
 * against the headers. A struct is named by its address, which the caller must know to be alive.
 */
record Field(String struct, String member, int offset, int size) {
  static final Field DEVICE_TRANSPORT = new Field("ibv_device", "transport_type", 20, 4);
  static final Field DEVICE_NAME = new Field("ibv_device", "name", 24, 64);

  static final Field CONTEXT_DEVICE = new Field("ibv_context", "device", 0, 8);
  static final Field CONTEXT_ASYNC_FD = new Field("ibv_context", "async_fd", 268, 4);
  static final Field CONTEXT_VECTORS = new Field("ibv_context", "num_comp_vectors", 272, 4);
  static final Field CONTEXT_ALLOC_MW = new Field("ibv_context", "ops.alloc_mw", 64, 8);
  static final Field CONTEXT_DEALLOC_MW = new Field("ibv_context", "ops.dealloc_mw", 80, 8);
  static final Field CONTEXT_POLL_CQ = new Field("ibv_context", "ops.poll_cq", 96, 8);
  static final Field CONTEXT_NOTIFY_CQ = new Field("ibv_context", "ops.req_notify_cq", 104, 8);
  static final Field CONTEXT_POST_SEND = new Field("ibv_context", "ops.post_send", 208, 8);
  static final Field CONTEXT_POST_RECV = new Field("ibv_context", "ops.post_recv", 216, 8);

  static final Field DEVICE_ATTR = new Field("ibv_device_attr", "", 0, 232);
  static final Field DEVICE_ATTR_VENDOR = new Field("ibv_device_attr", "vendor_id", 96, 4);
  static final Field DEVICE_ATTR_FLAGS = new Field("ibv_device_attr", "device_cap_flags", 116, 4);
  static final Field DEVICE_ATTR_MAX_QP_WR = new Field("ibv_device_attr", "max_qp_wr", 112, 4);
  static final Field DEVICE_ATTR_MAX_SGE = new Field("ibv_device_attr", "max_sge", 120, 4);
  static final Field DEVICE_ATTR_MAX_CQE = new Field("ibv_device_attr", "max_cqe", 132, 4);
  static final Field DEVICE_ATTR_MAX_IRD = new Field("ibv_device_attr", "max_qp_rd_atom", 144, 4);
  static final Field DEVICE_ATTR_MAX_ORD =
      new Field("ibv_device_attr", "max_qp_init_rd_atom", 156, 4);
  static final Field DEVICE_ATTR_PORTS = new Field("ibv_device_attr", "phys_port_cnt", 227, 1);

  static final Field PORT_ATTR = new Field("ibv_port_attr", "", 0, 52);
  static final Field PORT_ATTR_STATE = new Field("ibv_port_attr", "state", 0, 4);
  static final Field PORT_ATTR_MTU = new Field("ibv_port_attr", "active_mtu", 8, 4);
  static final Field PORT_ATTR_GIDS = new Field("ibv_port_attr", "gid_tbl_len", 12, 4);
  static final Field PORT_ATTR_MAX_MESSAGE = new Field("ibv_port_attr", "max_msg_sz", 20, 4);
  static final Field PORT_ATTR_LINK_LAYER = new Field("ibv_port_attr", "link_layer", 46, 1);

  static final Field GID_ENTRY = new Field("ibv_gid_entry", "", 0, 32);
  static final Field GID_ENTRY_GID = new Field("ibv_gid_entry", "gid", 0, 16);
  static final Field GID_ENTRY_INDEX = new Field("ibv_gid_entry", "gid_index", 16, 4);
  static final Field GID_ENTRY_PORT = new Field("ibv_gid_entry", "port_num", 20, 4);
  static final Field GID_ENTRY_TYPE = new Field("ibv_gid_entry", "gid_type", 24, 4);
  static final Field GID_ENTRY_INTERFACE = new Field("ibv_gid_entry", "ndev_ifindex", 28, 4);

  static final Field ASYNC_EVENT = new Field("ibv_async_event", "", 0, 16);
  static final Field ASYNC_EVENT_OBJECT = new Field("ibv_async_event", "element.qp", 0, 8);
  static final Field ASYNC_EVENT_PORT = new Field("ibv_async_event", "element.port_num", 0, 4);
  static final Field ASYNC_EVENT_TYPE = new Field("ibv_async_event", "event_type", 8, 4);

  static final Field MR_LKEY = new Field("ibv_mr", "lkey", 36, 4);
  static final Field MR_RKEY = new Field("ibv_mr", "rkey", 40, 4);

  static final Field MW_RKEY = new Field("ibv_mw", "rkey", 16, 4);

  static final Field COMP_CHANNEL_FD = new Field("ibv_comp_channel", "fd", 8, 4);

  static final Field CQ_CONTEXT = new Field("ibv_cq", "cq_context", 16, 8);
  static final Field CQ_CAPACITY = new Field("ibv_cq", "cqe", 28, 4);

  static final Field QP_CONTEXT = new Field("ibv_qp", "qp_context", 8, 8);
  static final Field QP_NUMBER = new Field("ibv_qp", "qp_num", 52, 4);

  static final Field QP_INIT = new Field("ibv_qp_init_attr", "", 0, 64);
  static final Field QP_INIT_CONTEXT = new Field("ibv_qp_init_attr", "qp_context", 0, 8);
  static final Field QP_INIT_SEND_CQ = new Field("ibv_qp_init_attr", "send_cq", 8, 8);
  static final Field QP_INIT_RECV_CQ = new Field("ibv_qp_init_attr", "recv_cq", 16, 8);
  static final Field QP_INIT_SEND_WR = new Field("ibv_qp_init_attr", "cap.max_send_wr", 32, 4);
  static final Field QP_INIT_RECV_WR = new Field("ibv_qp_init_attr", "cap.max_recv_wr", 36, 4);
  static final Field QP_INIT_SEND_SGE = new Field("ibv_qp_init_attr", "cap.max_send_sge", 40, 4);
  static final Field QP_INIT_RECV_SGE = new Field("ibv_qp_init_attr", "cap.max_recv_sge", 44, 4);
  static final Field QP_INIT_INLINE = new Field("ibv_qp_init_attr", "cap.max_inline_data", 48, 4);
  static final Field QP_INIT_TYPE = new Field("ibv_qp_init_attr", "qp_type", 52, 4);

  static final Field QP_ATTR = new Field("ibv_qp_attr", "", 0, 144);
  static final Field QP_ATTR_STATE = new Field("ibv_qp_attr", "qp_state", 0, 4);
  static final Field QP_ATTR_MTU = new Field("ibv_qp_attr", "path_mtu", 8, 4);
  static final Field QP_ATTR_RQ_PSN = new Field("ibv_qp_attr", "rq_psn", 20, 4);
  static final Field QP_ATTR_SQ_PSN = new Field("ibv_qp_attr", "sq_psn", 24, 4);
  static final Field QP_ATTR_DEST_QP = new Field("ibv_qp_attr", "dest_qp_num", 28, 4);
  static final Field QP_ATTR_ACCESS = new Field("ibv_qp_attr", "qp_access_flags", 32, 4);
  static final Field QP_ATTR_DGID = new Field("ibv_qp_attr", "ah_attr.grh.dgid", 56, 16);
  static final Field QP_ATTR_SGID_INDEX = new Field("ibv_qp_attr", "ah_attr.grh.sgid_index", 76, 1);
  static final Field QP_ATTR_HOP_LIMIT = new Field("ibv_qp_attr", "ah_attr.grh.hop_limit", 77, 1);
  static final Field QP_ATTR_TRAFFIC_CLASS =
      new Field("ibv_qp_attr", "ah_attr.grh.traffic_class", 78, 1);
  static final Field QP_ATTR_SL = new Field("ibv_qp_attr", "ah_attr.sl", 82, 1);
  static final Field QP_ATTR_IS_GLOBAL = new Field("ibv_qp_attr", "ah_attr.is_global", 85, 1);
  static final Field QP_ATTR_PATH_PORT = new Field("ibv_qp_attr", "ah_attr.port_num", 86, 1);
  static final Field QP_ATTR_ORD = new Field("ibv_qp_attr", "max_rd_atomic", 126, 1);
  static final Field QP_ATTR_IRD = new Field("ibv_qp_attr", "max_dest_rd_atomic", 127, 1);
  static final Field QP_ATTR_RNR_TIMER = new Field("ibv_qp_attr", "min_rnr_timer", 128, 1);
  static final Field QP_ATTR_PORT = new Field("ibv_qp_attr", "port_num", 129, 1);
  static final Field QP_ATTR_TIMEOUT = new Field("ibv_qp_attr", "timeout", 130, 1);
  static final Field QP_ATTR_RETRY = new Field("ibv_qp_attr", "retry_cnt", 131, 1);
  static final Field QP_ATTR_RNR_RETRY = new Field("ibv_qp_attr", "rnr_retry", 132, 1);

  static final Field SGE = new Field("ibv_sge", "", 0, 16);
  static final Field SGE_ADDRESS = new Field("ibv_sge", "addr", 0, 8);
  static final Field SGE_LENGTH = new Field("ibv_sge", "length", 8, 4);
  static final Field SGE_LKEY = new Field("ibv_sge", "lkey", 12, 4);

  static final Field SEND_WR = new Field("ibv_send_wr", "", 0, 128);
  static final Field SEND_WR_ID = new Field("ibv_send_wr", "wr_id", 0, 8);
  static final Field SEND_WR_NEXT = new Field("ibv_send_wr", "next", 8, 8);
  static final Field SEND_WR_SGES = new Field("ibv_send_wr", "sg_list", 16, 8);
  static final Field SEND_WR_SGE_COUNT = new Field("ibv_send_wr", "num_sge", 24, 4);
  static final Field SEND_WR_OPCODE = new Field("ibv_send_wr", "opcode", 28, 4);
  static final Field SEND_WR_FLAGS = new Field("ibv_send_wr", "send_flags", 32, 4);
  static final Field SEND_WR_INVALIDATE_RKEY = new Field("ibv_send_wr", "invalidate_rkey", 36, 4);
  static final Field SEND_WR_REMOTE_ADDRESS =
      new Field("ibv_send_wr", "wr.rdma.remote_addr", 40, 8);
  static final Field SEND_WR_RKEY = new Field("ibv_send_wr", "wr.rdma.rkey", 48, 4);
  static final Field SEND_WR_BIND_MW = new Field("ibv_send_wr", "bind_mw.mw", 80, 8);
  static final Field SEND_WR_BIND_RKEY = new Field("ibv_send_wr", "bind_mw.rkey", 88, 4);
  static final Field SEND_WR_BIND_MR = new Field("ibv_send_wr", "bind_mw.bind_info.mr", 96, 8);
  static final Field SEND_WR_BIND_ADDRESS =
      new Field("ibv_send_wr", "bind_mw.bind_info.addr", 104, 8);
  static final Field SEND_WR_BIND_LENGTH =
      new Field("ibv_send_wr", "bind_mw.bind_info.length", 112, 8);
  static final Field SEND_WR_BIND_ACCESS =
      new Field("ibv_send_wr", "bind_mw.bind_info.mw_access_flags", 120, 4);

  static final Field RECV_WR = new Field("ibv_recv_wr", "", 0, 32);
  static final Field RECV_WR_ID = new Field("ibv_recv_wr", "wr_id", 0, 8);
  static final Field RECV_WR_NEXT = new Field("ibv_recv_wr", "next", 8, 8);
  static final Field RECV_WR_SGES = new Field("ibv_recv_wr", "sg_list", 16, 8);
  static final Field RECV_WR_SGE_COUNT = new Field("ibv_recv_wr", "num_sge", 24, 4);

  static final Field WC = new Field("ibv_wc", "", 0, 48);
  static final Field WC_ID = new Field("ibv_wc", "wr_id", 0, 8);
  static final Field WC_STATUS = new Field("ibv_wc", "status", 8, 4);
  static final Field WC_LENGTH = new Field("ibv_wc", "byte_len", 20, 4);
  static final Field WC_INVALIDATED_RKEY = new Field("ibv_wc", "invalidated_rkey", 24, 4);
  static final Field WC_FLAGS = new Field("ibv_wc", "wc_flags", 36, 4);

  static final Field CM_CHANNEL_FD = new Field("rdma_event_channel", "fd", 0, 4);

  static final Field CM_ID_VERBS = new Field("rdma_cm_id", "verbs", 0, 8);
  static final Field CM_ID_SOURCE = new Field("rdma_cm_id", "route.addr.src_storage", 32, 128);
  static final Field CM_ID_DESTINATION =
      new Field("rdma_cm_id", "route.addr.dst_storage", 160, 128);
  static final Field CM_ID_PATH = new Field("rdma_cm_id", "route.path_rec", 328, 8);
  static final Field CM_ID_PORT = new Field("rdma_cm_id", "port_num", 348, 1);

  static final Field PATH_TRAFFIC_CLASS = new Field("ibv_sa_path_rec", "traffic_class", 45, 1);
  static final Field PATH_SL = new Field("ibv_sa_path_rec", "sl", 56, 1);

  static final Field CONN = new Field("rdma_conn_param", "", 0, 24);
  static final Field CONN_DATA = new Field("rdma_conn_param", "private_data", 0, 8);
  static final Field CONN_DATA_LENGTH = new Field("rdma_conn_param", "private_data_len", 8, 1);
  static final Field CONN_RESPONDER = new Field("rdma_conn_param", "responder_resources", 9, 1);
  static final Field CONN_INITIATOR = new Field("rdma_conn_param", "initiator_depth", 10, 1);
  static final Field CONN_RETRY = new Field("rdma_conn_param", "retry_count", 12, 1);
  static final Field CONN_RNR_RETRY = new Field("rdma_conn_param", "rnr_retry_count", 13, 1);
  static final Field CONN_QP = new Field("rdma_conn_param", "qp_num", 16, 4);

  static final Field CM_EVENT_ID = new Field("rdma_cm_event", "id", 0, 8);
  static final Field CM_EVENT_LISTEN_ID = new Field("rdma_cm_event", "listen_id", 8, 8);
  static final Field CM_EVENT_TYPE = new Field("rdma_cm_event", "event", 16, 4);
  static final Field CM_EVENT_STATUS = new Field("rdma_cm_event", "status", 20, 4);
  static final Field CM_EVENT_CONN = new Field("rdma_cm_event", "param.conn", 24, 24);

  static final Field IN_FAMILY = new Field("sockaddr_in", "sin_family", 0, 2);
  static final Field IN_PORT = new Field("sockaddr_in", "sin_port", 2, 2);
  static final Field IN_ADDRESS = new Field("sockaddr_in", "sin_addr", 4, 4);

  static final Field IN6 = new Field("sockaddr_in6", "", 0, 28);
  static final Field IN6_PORT = new Field("sockaddr_in6", "sin6_port", 2, 2);
  static final Field IN6_ADDRESS = new Field("sockaddr_in6", "sin6_addr", 8, 16);
  static final Field IN6_SCOPE = new Field("sockaddr_in6", "sin6_scope_id", 24, 4);

  /** Reads a number or pointer, without sign extension. */
  long get(long base) {
    long at = base + offset;
    return switch (size) {
      case 1 -> Byte.toUnsignedLong(Memory.ALL.get(ValueLayout.JAVA_BYTE, at));
      case 2 -> Short.toUnsignedLong(Memory.ALL.get(ValueLayout.JAVA_SHORT, at));
      case 4 -> Integer.toUnsignedLong(Memory.ALL.get(ValueLayout.JAVA_INT, at));
      default -> Memory.ALL.get(ValueLayout.JAVA_LONG, at);
    };
  }

  int getInt(long base) {
    return (int) get(base);
  }

  void set(long base, long value) {
    long at = base + offset;
    switch (size) {
      case 1 -> Memory.ALL.set(ValueLayout.JAVA_BYTE, at, (byte) value);
      case 2 -> Memory.ALL.set(ValueLayout.JAVA_SHORT, at, (short) value);
      case 4 -> Memory.ALL.set(ValueLayout.JAVA_INT, at, (int) value);
      default -> Memory.ALL.set(ValueLayout.JAVA_LONG, at, value);
    }
  }

  /** The member's bytes, big-endian: for addresses, ports and GIDs. */
  ByteBuffer bytes(long base) {
    return Memory.ALL.asSlice(base + offset, size).asByteBuffer();
  }

  /** The address of a member that is an array or a struct. */
  long in(long base) {
    return base + offset;
  }

  /** Allocates a zeroed struct. */
  long allocate(Arena arena) {
    return allocate(arena, 1);
  }

  /** Allocates a zeroed array of structs. */
  long allocate(Arena arena, int count) {
    return arena.allocate((long) size * count, Long.BYTES).address();
  }

  /** The address of one struct in an array. */
  long element(long array, int index) {
    return array + (long) size * index;
  }
}
