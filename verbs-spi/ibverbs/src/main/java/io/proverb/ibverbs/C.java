package io.proverb.ibverbs;

/** Constants of rdma-core and Linux, under their names in the C headers, which a test checks. */
final class C {
  static final int IBV_TRANSPORT_IWARP = 1;
  static final int IBV_LINK_LAYER_ETHERNET = 2;
  static final int IBV_PORT_ACTIVE = 4;
  static final int IBV_GID_TYPE_ROCE_V1 = 1;
  static final int IBV_GID_TYPE_ROCE_V2 = 2;
  static final int IBV_MTU_256 = 1;
  static final int IBV_DEVICE_MEM_MGT_EXTENSIONS = 1 << 21;
  static final int IBV_DEVICE_MEM_WINDOW_TYPE_2A = 1 << 23;
  static final int IBV_DEVICE_MEM_WINDOW_TYPE_2B = 1 << 24;

  static final int IBV_ACCESS_LOCAL_WRITE = 1 << 0;
  static final int IBV_ACCESS_REMOTE_WRITE = 1 << 1;
  static final int IBV_ACCESS_REMOTE_READ = 1 << 2;
  static final int IBV_ACCESS_MW_BIND = 1 << 4;
  static final int IBV_MW_TYPE_2 = 2;

  static final int IBV_QPT_RC = 2;
  static final int IBV_QPS_INIT = 1;
  static final int IBV_QPS_RTR = 2;
  static final int IBV_QPS_RTS = 3;
  static final int IBV_QPS_ERR = 6;
  static final int IBV_QP_STATE = 1 << 0;
  static final int IBV_QP_ACCESS_FLAGS = 1 << 3;
  static final int IBV_QP_PKEY_INDEX = 1 << 4;
  static final int IBV_QP_PORT = 1 << 5;
  static final int IBV_QP_AV = 1 << 7;
  static final int IBV_QP_PATH_MTU = 1 << 8;
  static final int IBV_QP_TIMEOUT = 1 << 9;
  static final int IBV_QP_RETRY_CNT = 1 << 10;
  static final int IBV_QP_RNR_RETRY = 1 << 11;
  static final int IBV_QP_RQ_PSN = 1 << 12;
  static final int IBV_QP_MAX_QP_RD_ATOMIC = 1 << 13;
  static final int IBV_QP_MIN_RNR_TIMER = 1 << 15;
  static final int IBV_QP_SQ_PSN = 1 << 16;
  static final int IBV_QP_MAX_DEST_RD_ATOMIC = 1 << 17;
  static final int IBV_QP_DEST_QPN = 1 << 20;

  static final int IBV_WR_RDMA_WRITE = 0;
  static final int IBV_WR_SEND = 2;
  static final int IBV_WR_RDMA_READ = 4;
  static final int IBV_WR_BIND_MW = 8;
  static final int IBV_WR_SEND_WITH_INV = 9;
  static final int IBV_SEND_SIGNALED = 1 << 1;
  static final int IBV_SEND_SOLICITED = 1 << 2;
  static final int IBV_SEND_INLINE = 1 << 3;

  static final int IBV_WC_SUCCESS = 0;
  static final int IBV_WC_LOC_LEN_ERR = 1;
  static final int IBV_WC_LOC_PROT_ERR = 4;
  static final int IBV_WC_WR_FLUSH_ERR = 5;
  static final int IBV_WC_MW_BIND_ERR = 6;
  static final int IBV_WC_LOC_ACCESS_ERR = 8;
  static final int IBV_WC_REM_INV_REQ_ERR = 9;
  static final int IBV_WC_REM_ACCESS_ERR = 10;
  static final int IBV_WC_REM_OP_ERR = 11;
  static final int IBV_WC_RETRY_EXC_ERR = 12;
  static final int IBV_WC_RNR_RETRY_EXC_ERR = 13;
  static final int IBV_WC_WITH_INV = 1 << 3;

  static final int IBV_EVENT_CQ_ERR = 0;
  static final int IBV_EVENT_QP_FATAL = 1;
  static final int IBV_EVENT_QP_REQ_ERR = 2;
  static final int IBV_EVENT_QP_ACCESS_ERR = 3;
  static final int IBV_EVENT_COMM_EST = 4;
  static final int IBV_EVENT_DEVICE_FATAL = 8;
  static final int IBV_EVENT_PORT_ERR = 10;

  static final int RDMA_PS_TCP = 0x106;
  static final int RDMA_OPTION_ID = 0;
  static final int RDMA_OPTION_ID_TOS = 0;
  static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
  static final int RDMA_CM_EVENT_ADDR_ERROR = 1;
  static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
  static final int RDMA_CM_EVENT_ROUTE_ERROR = 3;
  static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
  static final int RDMA_CM_EVENT_CONNECT_RESPONSE = 5;
  static final int RDMA_CM_EVENT_CONNECT_ERROR = 6;
  static final int RDMA_CM_EVENT_UNREACHABLE = 7;
  static final int RDMA_CM_EVENT_REJECTED = 8;
  static final int RDMA_CM_EVENT_ESTABLISHED = 9;
  static final int RDMA_CM_EVENT_DISCONNECTED = 10;
  static final int RDMA_CM_EVENT_DEVICE_REMOVAL = 11;

  static final int AF_INET = 2;
  static final int AF_INET6 = 10;
  static final int F_SETFL = 4;
  static final int O_NONBLOCK = 0x800;
  static final int PROT_READ = 1;
  static final int PROT_WRITE = 2;
  static final int MAP_PRIVATE = 2;
  static final int MAP_ANONYMOUS = 0x20;
  static final int MADV_DONTNEED = 4;

  static final int EPERM = 1;
  static final int EINTR = 4;
  static final int EAGAIN = 11;
  static final int ENOMEM = 12;
  static final int EACCES = 13;
  static final int ENODEV = 19;
  static final int EINVAL = 22;
  static final int ENFILE = 23;
  static final int EMFILE = 24;
  static final int ENOSPC = 28;
  static final int EOPNOTSUPP = 95;
  static final int EAFNOSUPPORT = 97;
  static final int EADDRINUSE = 98;
  static final int EADDRNOTAVAIL = 99;
  static final int ENETUNREACH = 101;
  static final int ENOTCONN = 107;
  static final int ETIMEDOUT = 110;
  static final int ECONNREFUSED = 111;
  static final int EHOSTUNREACH = 113;

  private C() {}
}
