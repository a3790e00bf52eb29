uploadsUsed: 37Gi
